import { h } from "preact";
import { messageOf, refreshStatus, send } from "./api.js";
import { box, button, problemText, textField } from "./controls.js";
import { useAction, useDraft } from "./hooks.js";
import { state, status, toast, update } from "./store.js";

export function SignIn() {
  const { draft, bind } = useDraft(() => ({ user: "", password: "" }));
  const { busy, problem, run } = useAction();
  /** @param {Event} event */
  const onSubmit = (event) => {
    event.preventDefault();
    run(async () => {
      await send("POST", "session", draft);
      await refreshStatus();
      if (state.contact === "signed-out") throw new Error("This browser refuses the cookie.");
    });
  };
  return h(
    "form",
    { class: "panel stack sign-in", onSubmit },
    box("brand", h("img", { src: "icon.svg", alt: "" }), h("h1", null, "Vidette")),
    textField("User", bind("user"), { required: true, autocomplete: "username", autofocus: true }),
    textField("Password", bind("password"), {
      required: true,
      type: "password",
      autocomplete: "current-password",
    }),
    problemText(problem || state.problem),
    h("button", { class: "primary", disabled: busy }, "Sign in"),
  );
}

export function SignOut() {
  const { name, role } = status().user;
  const signOut = async () => {
    try {
      await send("DELETE", "session");
      update({ contact: "signed-out", status: null, problem: "" });
      await refreshStatus();
    } catch (error) {
      toast(`You are still signed in: ${messageOf(error)}`, true);
    }
  };
  return box(
    "row who",
    h("span", { class: "quiet" }, role === "viewer" ? `${name} (viewer)` : name),
    button("Sign out", signOut),
  );
}
