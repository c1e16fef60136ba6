import { useLayoutEffect } from "preact/hooks";

/** Single letters, wherever the person is not typing. */
export function useKeys(actions: Readonly<Record<string, () => void>>): void {
  useLayoutEffect(() => {
    const handle = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).matches("input, textarea, select");
      if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) actions[event.key.toLowerCase()]?.();
    };
    addEventListener("keydown", handle);
    return () => removeEventListener("keydown", handle);
  });
}
