import { createContext } from "preact";
import { useCallback, useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Answer, api, type Endpoint, type Input, type OperationId, type Schemas } from "./client.js";
import { listen, type StreamEvents } from "./stream.js";

export const MeContext = createContext<Schemas["Me"] | undefined>(undefined);

/** Who is signed in. `can` only decides what is shown: the server enforces it. */
export function useMe(): Schemas["Me"] & { can(operation: OperationId): boolean } {
  const me = useContext(MeContext) as Schemas["Me"];
  return { ...me, can: (operation) => me.operations.includes(operation) };
}

export function useStream<Name extends keyof StreamEvents>(
  name: Name,
  listener: (data: StreamEvents[Name]) => void,
): void {
  const latest = useRef(listener);
  latest.current = listener;
  useEffect(() => listen(name, (data) => latest.current(data)), [name]);
}

/** Calls `act` once `value` has not changed for so long. */
export function useAfter(value: unknown, milliseconds: number, act: () => void): void {
  useEffect(() => {
    const timer = setTimeout(act, milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
}

export interface Query<Data> {
  /** It stays while a reload is under way, and if that fails. */
  readonly data?: Data;
  readonly error?: Error;
  reload(): void;
}

/** The least time between two loads, so that a busy stream cannot flood the server. */
const PAUSE_MILLISECONDS = 250;

/** Runs `load` when `key` changes, on `reload`, and after the stream reconnects. With no key it loads nothing. */
export function useQuery<Data>(key: string | undefined, load: (signal: AbortSignal) => Promise<Data>): Query<Data> {
  const [state, setState] = useState<{ key?: string; data?: Data; error?: Error }>({});
  const [latest, request] = [useRef(load), useRef(() => {})];
  latest.current = load;
  // Before the paint, which the request need not wait for.
  useLayoutEffect(() => {
    if (key === undefined) return undefined;
    const controller = new AbortController();
    const { signal } = controller;
    let [isBusy, isWanted] = [false, false];
    request.current = async () => {
      isWanted = true;
      if (isBusy) return;
      isBusy = true;
      while (isWanted && !signal.aborted) {
        isWanted = false;
        await latest.current(signal).then(
          (data) => signal.aborted || setState({ key, data }),
          (error: Error) => signal.aborted || setState((old) => ({ ...(old.key === key && old), key, error })),
        );
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
      }
      isBusy = false;
    };
    request.current();
    return () => controller.abort();
  }, [key]);
  const reload = useCallback(() => void request.current(), []);
  useStream("ready", reload);
  return state.key === key ? { data: state.data, error: state.error, reload } : { reload };
}

/** `useQuery` for one request. `false` for the input loads nothing. */
export function useApi<Name extends Endpoint>(endpoint: Name, input: Input<Name> | false = {}): Query<Answer<Name>> {
  const key = input ? JSON.stringify([endpoint, input]) : undefined;
  return useQuery(key, (signal) => api(endpoint, { ...input, signal }));
}

interface ActionState {
  readonly busy: boolean;
  readonly error?: Error;
  /** Never rejects: a failure becomes `error`. */
  run(work: () => Promise<unknown>): Promise<void>;
}

/** The state of what a button does. */
export function useAction(): ActionState {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const run = async (work: () => Promise<unknown>): Promise<void> => {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: error as Error });
    }
  };
  return { ...state, run };
}
