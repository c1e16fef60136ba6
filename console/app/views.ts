import { ChartColumn, FileCode, FlaskConical, Inbox, ListTree, type LucideIcon, Workflow } from "lucide-preact";
import type { ComponentType } from "preact";
import type { OperationId } from "../api/client.js";
import { onDemand } from "../ui/index.js";

interface View {
  readonly label: string;
  readonly icon: LucideIcon;
  /** As preact-iso matches it. The first segment is the view's own address. */
  readonly path: string;
  /** It is shown only to those who may call this. */
  readonly needs: OperationId;
  readonly component: ComponentType & { preload(): Promise<unknown> };
}

/** In the order of the menu. Each is loaded when it is first opened. */
export const VIEWS: readonly View[] = [
  {
    label: "Inbox",
    icon: Inbox,
    path: "/inbox/:id?",
    needs: "listApprovals",
    component: onDemand(() => import("../views/inbox/inbox.js").then(({ Inbox }) => Inbox)),
  },
  {
    label: "Sessions",
    icon: ListTree,
    path: "/sessions/:id?/:tab?",
    needs: "searchSessions",
    component: onDemand(() => import("../views/sessions/sessions.js").then(({ Sessions }) => Sessions)),
  },
  {
    label: "Policy",
    icon: FileCode,
    path: "/policy/:tab?",
    needs: "getSource",
    component: onDemand(() => import("../views/policy/policy.js").then(({ Policy }) => Policy)),
  },
  {
    label: "Simulator",
    icon: FlaskConical,
    path: "/simulator/:tab?",
    needs: "simulateDraft",
    component: onDemand(() => import("../views/simulator/simulator.js").then(({ Simulator }) => Simulator)),
  },
  {
    label: "Programs",
    icon: Workflow,
    path: "/programs/:name?",
    needs: "listPrograms",
    component: onDemand(() => import("../views/programs/programs.js").then(({ Programs }) => Programs)),
  },
  {
    label: "Overview",
    icon: ChartColumn,
    path: "/overview",
    needs: "countHistory",
    component: onDemand(() => import("../views/overview/overview.js").then(({ Overview }) => Overview)),
  },
];

export const addressOf = ({ path }: View): string => `/${path.split("/")[1]}`;

export function viewAt(path: string): View | undefined {
  return VIEWS.find((view) => addressOf(view) === `/${path.split("/")[1] || "inbox"}`);
}
