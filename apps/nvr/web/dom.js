/**
 * Makes an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {string} className @param {(Node | string)[]} children */
export function box(className, ...children) {
  return make("div", { className }, ...children);
}

/** A failure of its action is shown. @param {string} text @param {() => unknown} action */
export function button(text, action, className = "") {
  return make("button", { type: "button", className, onclick: () => attempt(action) }, text);
}

/** @param {string} text @param {HTMLElement} control */
export function field(text, control) {
  control.ariaLabel = text;
  return make("label", { className: "field" }, make("span", {}, text), control);
}

/** @param {[string | number, string][]} choices Each a value and its text. */
export function select(choices, chosen = "") {
  const options = choices.map(([value, text]) =>
    make("option", { value: String(value), selected: String(value) === chosen }, text),
  );
  return make("select", {}, ...options);
}

/** @param {string} title @param {(Node | string)[]} advice */
export function emptyState(title, ...advice) {
  return box("empty", make("h2", {}, title), make("p", {}, ...advice));
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text, bad = false) {
  const element = /** @type {HTMLElement} */ (document.getElementById("toast"));
  Object.assign(element, { textContent: text, hidden: false, className: bad ? "bad" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), bad ? 8000 : 3000);
}

/** @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (error instanceof Error && error.name !== "AbortError") toast(error.message, true);
  }
}

/**
 * A form that stays open, and says why, if what it does fails.
 * @param {string} title @param {(Node | string)[]} content @param {string} verb
 * @param {() => unknown} action
 */
export function dialog(title, content, verb, action) {
  const problem = make("p", { className: "problem", role: "alert" });
  const cancel = button("Cancel", () => element.close());
  const buttons = box("row end", cancel, make("button", { className: "primary" }, verb));
  const form = make("form", {}, make("h2", {}, title), ...content, problem, buttons);
  const element = make("dialog", { onclose: () => element.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await action();
      element.close();
    } catch (error) {
      problem.textContent = error instanceof Error ? error.message : String(error);
    }
  };
  document.body.append(element);
  element.showModal();
  return element;
}

/** Now, and then again and again. @param {() => unknown} action @param {AbortSignal} signal */
export async function repeat(action, signal, milliseconds = 2000) {
  while (!signal.aborted) {
    try {
      await action();
    } catch {
      // The header says when the NVR cannot be reached.
    }
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}
