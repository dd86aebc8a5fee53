import { h } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { capitalised } from "./format.js";
import { useAction } from "./hooks.js";
import { update } from "./store.js";

/** @param {string} className @param {Child[]} children */
export function box(className, ...children) {
  return h("div", { class: className }, ...children);
}

/** @param {string} text @param {(event: MouseEvent) => unknown} action @param {object} [more] */
export function button(text, action, more = {}) {
  return h("button", { type: "button", onClick: action, ...more }, text);
}

/** @param {string | undefined} text */
export function problemText(text) {
  return text ? h("p", { class: "problem", role: "alert" }, capitalised(text)) : null;
}

/** @param {string} title @param {Child} [advice] */
export function emptyState(title, advice) {
  return box("empty", h("h2", null, title), h("p", null, advice));
}

/** @param {Binding} binding @param {object} [more] */
export function input({ value, set }, more = {}) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onInput = (event) => set(event.currentTarget.value);
  return h("input", { value, onInput, autocomplete: "off", autocapitalize: "off", ...more });
}

/** @param {Binding} binding @param {string[][]} choices Each a value and its text. */
export function select({ value, set }, choices, more = {}) {
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const onChange = (event) => set(event.currentTarget.value);
  const options = choices.map(([own, text]) => h("option", { key: own, value: own }, text));
  return h("select", { value, onChange, ...more }, options);
}

/** @param {{label: string, hint?: Child, wide?: boolean, control: (id: string) => Child}} props */
function Field({ label, hint, wide, control }) {
  const id = useId();
  return box(
    wide ? "field wide" : "field",
    h("label", { for: id }, label),
    control(id),
    hint && box("quiet", hint),
  );
}

/** @param {string} label @param {Binding} binding @param {FieldOptions} [options] */
export function textField(label, binding, { hint, wide, ...more } = {}) {
  return h(Field, { label, hint, wide, control: (id) => input(binding, { id, ...more }) });
}

/**
 * @param {string} label @param {Binding} binding @param {string[][]} choices
 * @param {FieldOptions} [options]
 */
export function choiceField(label, binding, choices, { hint, wide } = {}) {
  return h(Field, { label, hint, wide, control: (id) => select(binding, choices, { id }) });
}

/** Puts a form's labels in place of the API's keys. @param {string} text @param {Labels} labels */
export function inFormWords(text, labels) {
  return text.replace(/'([a-z_-]+)'/g, (whole, key) =>
    Object.hasOwn(labels, key) ? `“${labels[key]}”` : whole,
  );
}

/** @param {import("preact").VNode<any>} dialog */
export const openDialog = (dialog) => update({ dialog });

/**
 * A form that stays open, and says why, if what it does fails. Closing it calls that off.
 * @param {{title: string, verb: string, action: (signal: AbortSignal) => unknown, labels?: Labels,
 *   children?: Child}} props
 */
export function Dialog({ title, verb, action, labels = {}, children }) {
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const { busy, problem, run, cancel } = useAction();
  useLayoutEffect(() => element.current?.showModal(), []);
  const close = () => element.current?.close();
  /** @param {Event} event */
  const onSubmit = (event) => {
    event.preventDefault();
    run(async (signal) => {
      await action(signal);
      close();
    });
  };
  const onClose = () => {
    cancel();
    update({ dialog: null });
  };
  return h(
    "dialog",
    { ref: element, onClose, "aria-label": title },
    h(
      "form",
      { onSubmit, "aria-busy": Boolean(busy) },
      h("h2", null, title),
      children,
      box(
        "stack actions",
        problemText(inFormWords(problem, labels)),
        box(
          "row end",
          button("Cancel", close),
          h("button", { class: "primary", disabled: busy }, busy ? "Working…" : verb),
        ),
      ),
    ),
  );
}

/**
 * A button that is busy while its action runs, and then says what came of it.
 * @param {{text: string, action: () => unknown, success?: string, labels?: Labels}} props
 */
export function ActionButton({ text, action, success, labels = {} }) {
  const { busy, done, problem, run } = useAction();
  return [
    button(text, () => run(action), { disabled: busy, "aria-busy": Boolean(busy) }),
    done && success && h("span", { class: "good outcome", role: "status" }, success),
    problemText(inFormWords(problem, labels)),
  ];
}
