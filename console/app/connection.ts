import { useEffect, useState } from "preact/hooks";
import { useStream } from "../api/hooks.js";
import { follow } from "../api/stream.js";

/**
 * Follows the server's events. A browser keeps only six connections to a server, so a hidden tab gives its own up
 * unless `inBackground`.
 */
export function useConnection(inBackground: boolean): "connecting" | "live" | "lost" {
  const [state, setState] = useState<"connecting" | "live" | "lost">("connecting");
  const [isHidden, setHidden] = useState(document.hidden);
  useStream("ready", () => setState("live"));
  useStream("lost", () => setState("lost"));
  useEffect(() => {
    const update = (): void => setHidden(document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  const isWanted = inBackground || !isHidden;
  useEffect(() => {
    const controller = new AbortController();
    if (isWanted) void follow(controller.signal);
    return () => controller.abort();
  }, [isWanted]);
  return state;
}
