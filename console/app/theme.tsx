import { Moon } from "lucide-preact";
import type { VNode } from "preact";
import { Button } from "../ui/index.js";

const KEY = "ahc.theme";
const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem(KEY) ?? "";

/** A choice is kept only while it differs from the system's. */
function toggle(): void {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  dataset.theme = dataset.theme === other ? "" : other;
  localStorage.setItem(KEY, dataset.theme);
}

export function ThemeButton(): VNode {
  return <Button kind="quiet" icon={Moon} aria-label="Light or dark" title="Light or dark" onClick={toggle} />;
}
