import "./sessions.css";
import type { VNode } from "preact";
import { useRoute } from "preact-iso";
import { SessionList } from "./list.js";
import { SessionPage } from "./session.js";

export function Sessions(): VNode {
  const { id, tab } = useRoute().params;
  return id ? <SessionPage key={id} id={id} tab={tab} /> : <SessionList />;
}
