import "./app.css";
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { LocationProvider } from "preact-iso";
import { ApiError, api, type Schemas, TOKEN_REFUSED } from "../api/client.js";
import { chooseManifest, chosenManifest, forgetToken, storedToken, storeToken } from "../api/credentials.js";
import { MeContext } from "../api/hooks.js";
import { Shell } from "./shell.js";
import { SignIn } from "./sign-in.js";
import { viewAt } from "./views.js";

type Me = Schemas["Me"];

/** Asks whose the token is, and settles which manifest to show. */
async function identify(token: string): Promise<Me> {
  const me = await api("GET /v1/me", { token, query: { manifest: undefined } });
  if (me.role === "agent") throw new Error("That is an agent's token. Use an operator's, a viewer's or your own.");
  const wanted = me.manifests.find((name) => name === chosenManifest()) ?? me.manifests[0];
  chooseManifest(me.manifests.length > 1 ? wanted : undefined);
  return me;
}

/** By the link's code if the address has one, and else by the stored token. */
async function resume(): Promise<Me | undefined> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) {
    history.replaceState(null, "", location.pathname + location.search);
    try {
      const { token } = await api("POST /v1/sign-in", { body: { code }, token: "", query: { manifest: undefined } });
      storeToken(token, { expires: true });
    } catch (error) {
      // A second click on the link is no failure for a browser that it has signed in.
      if (!storedToken()) throw error;
    }
  }
  const token = storedToken();
  return token ? identify(token) : undefined;
}

const ENDED = new Error("Your sign-in has ended. Sign in again to go on where you were.");

export function App(): VNode | null {
  const [state, setState] = useState<{ me?: Me; error?: Error }>();
  const signOut = (error?: Error): void => {
    forgetToken();
    setState({ error });
  };
  useLayoutEffect(() => {
    const start = (): void =>
      void resume().then(
        (me) => setState({ me }),
        (error: Error) => {
          if (error instanceof ApiError && error.status === 401 && storedToken()) signOut(ENDED);
          else setState({ error });
        },
      );
    start();
    // While the server says who is signed in.
    void viewAt(location.pathname)?.component.preload();
    addEventListener("hashchange", start);
    addEventListener(TOKEN_REFUSED, () => signOut(ENDED));
  }, []);

  const signIn = async (token: string): Promise<void> => {
    const me = await identify(token);
    storeToken(token, { expires: false });
    setState({ me });
  };
  if (!state) return null;
  if (!state.me) return <SignIn error={state.error} signIn={signIn} />;
  return (
    <MeContext.Provider value={state.me}>
      <LocationProvider>
        <Shell key={storedToken()} signOut={() => signOut()} />
      </LocationProvider>
    </MeContext.Provider>
  );
}
