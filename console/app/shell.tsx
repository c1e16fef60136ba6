import { Compass, LogOut } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { Route, Router, useLocation } from "preact-iso";
import { chooseManifest, chosenManifest } from "../api/credentials.js";
import { useMe } from "../api/hooks.js";
import { useWaiting, WaitingContext } from "../api/waiting.js";
import { Badge, Button, Empty, ErrorNotice, Notice, Page, Select, Text } from "../ui/index.js";
import { useConnection } from "./connection.js";
import { ThemeButton } from "./theme.js";
import { addressOf, VIEWS, viewAt } from "./views.js";

function NotFound(): VNode {
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no such page for you">
        The address is wrong, or your role may not see it. <a href="/inbox">Go to the inbox</a>.
      </Empty>
    </Page>
  );
}

/** A view that fails leaves the menu standing. */
function Boundary({ children }: { readonly children: ComponentChildren }): VNode {
  const [error, reset] = useErrorBoundary();
  useEffect(reset, [useLocation().url]);
  if (!error) return <>{children}</>;
  return (
    <Page title="This page failed">
      <ErrorNotice error={error} retry={() => location.reload()} />
    </Page>
  );
}

function Manifests({ names, home }: { readonly names: readonly string[]; readonly home: string }): VNode {
  if (names.length === 1) return <Text line>{names[0]}</Text>;
  const choose = (name: string): void => {
    chooseManifest(name);
    location.assign(home);
  };
  return <Select aria-label="Manifest" options={names} value={chosenManifest()} onValue={choose} />;
}

export function Shell({ signOut }: { readonly signOut: () => void }): VNode {
  const [me, { path, route }, main] = [useMe(), useLocation(), useRef<HTMLElement>(null)];
  const views = VIEWS.filter(({ needs }) => me.can(needs));
  const current = views.find((view) => view === viewAt(path));
  const connection = useConnection(current?.label === "Inbox");
  const waiting = useWaiting();
  const count = waiting.data?.length ?? 0;
  useEffect(() => void (path === "/" && route("/inbox", true)), [path]);
  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ""}${current?.label ?? "Console"} · ahc`;
  }, [count, current]);

  return (
    <div class="shell">
      <header class="sidebar">
        <button type="button" class="button skip" onClick={() => main.current?.focus()}>
          Skip to the page
        </button>
        <div class="brand">
          <img src="/assets/icon.svg" alt="" width={22} height={22} />
          <strong>ahc</strong>
          <Manifests names={me.manifests} home={current ? addressOf(current) : "/"} />
        </div>
        <nav aria-label="Views">
          {views.map((view) => (
            <a key={view.path} href={addressOf(view)} aria-current={view === current ? "page" : undefined}>
              <view.icon size={16} />
              {view.label}
              {view.label === "Inbox" && count > 0 && <Badge tone="warn">{count}</Badge>}
            </a>
          ))}
        </nav>
        <div class="account">
          <div class="who">
            <Text line>{me.name ?? (me.role === "operator" ? "Operator" : "Viewer")}</Text>
            <small class={`connection ${connection === "live" ? "good" : "warn"}`}>
              {connection === "live" ? "Live" : "Connecting"}
            </small>
          </div>
          <ThemeButton />
          <Button kind="quiet" icon={LogOut} aria-label="Sign out" title="Sign out" onClick={signOut} />
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        {connection === "lost" && (
          <Notice tone="warn">The server does not answer, so this page may be out of date. Reconnecting…</Notice>
        )}
        <WaitingContext.Provider value={waiting}>
          <Boundary>
            <Router>
              {views.map(({ path, component }) => (
                <Route key={path} path={path} component={component} />
              ))}
              <Route path="/" component={() => null} />
              <Route default component={NotFound} />
            </Router>
          </Boundary>
        </WaitingContext.Provider>
      </main>
    </div>
  );
}
