import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../api/hooks.js";
import { Button, ErrorNotice, Field, Input } from "../ui/index.js";

export function SignIn(props: { error?: Error; signIn: (token: string) => Promise<void> }): VNode {
  const [token, setToken] = useState("");
  const { run, busy, error = props.error } = useAction();
  const submit = (event: Event): void => {
    event.preventDefault();
    void run(async () => {
      if (!/^[!-~]+$/.test(token.trim())) throw new Error("A token is one word of ASCII characters.");
      await props.signIn(token.trim());
    });
  };
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit}>
        <img src="/assets/icon.svg" alt="" width={32} height={32} />
        <div>
          <h1>Sign in to ahc</h1>
          <p class="muted">Open the link that the server printed when it started, or paste a token.</p>
        </div>
        <ErrorNotice error={error} />
        <Field label="Token" hint="An operator's or a viewer's token, or an approver's credential.">
          <Input type="password" required autocomplete="current-password" value={token} onValue={setToken} />
        </Field>
        <Button type="submit" kind="primary" busy={busy}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
