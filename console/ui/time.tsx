import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { duration } from "./format.js";

/** Seconds since 1970, renewed at this interval. */
export function useNow(seconds: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((ticks) => ticks + 1), seconds * 1000);
    return () => clearInterval(timer);
  }, [seconds]);
  return Date.now() / 1000;
}

/** How long ago. `time` is ISO 8601, or seconds since 1970. */
export function Ago({ time }: { readonly time: string | number }): VNode {
  const date = new Date(typeof time === "number" ? time * 1000 : time);
  const seconds = useNow(15) - date.getTime() / 1000;
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {seconds < 60 ? "just now" : `${duration(seconds)} ago`}
    </time>
  );
}
