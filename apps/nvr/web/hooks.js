import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { isPassing, messageOf, sleep } from "./api.js";
import { state } from "./store.js";

/**
 * Starts work, and gives it a signal that ends it when the keys change or the view goes.
 * @param {(signal: AbortSignal) => unknown} start @param {unknown[]} keys
 */
export function useWork(start, keys) {
  useEffect(() => {
    const ending = new AbortController();
    start(ending.signal);
    return () => ending.abort();
  }, keys);
}

/**
 * Loads data whenever the keys change, and then every so often. `earlier` is the data of other
 * keys, for views that would flicker without it.
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} load @param {unknown[]} keys
 * @returns {{data?: T, earlier?: T, problem?: string}}
 */
export function useLoad(load, keys, everyMs = 0) {
  const key = JSON.stringify(keys);
  const [result, setResult] = useState(
    /** @type {{key: string, data?: T, problem?: string}} */ ({ key: "" }),
  );
  const latest = useRef(load);
  latest.current = load;
  useWork(
    async (signal) => {
      for (let again = true; again && !signal.aborted; await sleep(everyMs || 2000)) {
        try {
          const data = await latest.current(signal);
          if (!signal.aborted) setResult({ key, data });
          again = everyMs > 0;
        } catch (error) {
          const problem = messageOf(error);
          if (!signal.aborted) setResult((old) => ({ ...(old.key === key && old), key, problem }));
          again = everyMs > 0 || isPassing(error);
        }
      }
    },
    [key],
  );
  return result.key === key ? result : { earlier: result.data };
}

/** Scrolls back to where the user was, once the content is there. @param {boolean} ready */
export function useScrollPlace(ready) {
  useLayoutEffect(() => {
    if (!ready || state.scrollY === undefined) return;
    scrollTo(0, state.scrollY);
    state.scrollY = undefined;
  });
}

/**
 * A form's values as they are typed. `bind` gives the properties of a value's control.
 * @template {Record<string, string>} T
 * @param {() => T} start
 */
export function useDraft(start) {
  const initial = useMemo(start, []);
  const [draft, setDraft] = useState(initial);
  /** @param {keyof T} key */
  const bind = (key) => ({
    value: draft[key],
    /** @param {string} value */
    set: (value) => setDraft((old) => ({ ...old, [key]: value })),
  });
  return { initial, draft, bind };
}

/** Runs one action at a time, and keeps why the last one failed. */
export function useAction() {
  const running = useRef(/** @type {AbortController | null} */ (null));
  const [outcome, setOutcome] = useState(
    /** @type {{busy?: boolean, done?: boolean, error?: unknown}} */ ({}),
  );
  /** @param {(signal: AbortSignal) => unknown} action */
  const run = async (action) => {
    if (running.current) return;
    const { signal } = (running.current = new AbortController());
    setOutcome({ busy: true });
    try {
      await action(signal);
      setOutcome({ done: true });
    } catch (error) {
      setOutcome(signal.aborted ? {} : { error });
    }
    running.current = null;
  };
  const problem = outcome.error ? messageOf(outcome.error) : "";
  return { ...outcome, problem, run, cancel: () => running.current?.abort() };
}
