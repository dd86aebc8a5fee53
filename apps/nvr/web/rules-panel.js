import { h } from "preact";
import { box, button, Dialog, openDialog } from "./controls.js";
import { capitalised } from "./format.js";
import { sharedSite } from "./outlines.js";
import { replaceRule, RuleDialog } from "./rule-dialog.js";
import { mayChange, status } from "./store.js";

/** @param {Rule} rule */
function summaryOf(rule) {
  const parts = [
    rule.at_least > 0 && `at least ${rule.at_least} of`,
    rule.classes.join(" or ") || "anything",
    rule.with.length > 0 && `with ${rule.with.join(" and ")}`,
    rule.without.length > 0 && `without ${rule.without.join(" or ")}`,
    rule.line && `crossing ${rule.line}`,
    rule.direction && `(${rule.direction})`,
    rule.zone && `in ${rule.zone}`,
    rule.faster_than_kmh > 0 && `faster than ${Number(rule.faster_than_kmh.toFixed(1))} km/h`,
    rule.for_s > 0 && `for ${rule.for_s} s`,
  ];
  const sentences = [
    parts.filter(Boolean).join(" "),
    rule.when.join("; "),
    rule.publish.length > 0 && `Notifies ${rule.publish.map(({ name }) => name).join(" and ")}`,
  ];
  return capitalised(sentences.filter(Boolean).join(". "));
}

/** @param {{camera: CameraStatus, close: () => void}} props */
export function RulesPanel({ camera, close }) {
  const { id } = camera;
  /** @param {Rule} rule */
  const confirmDeletion = (rule) =>
    openDialog(
      h(Dialog, {
        title: `Delete the rule ${rule.name}?`,
        verb: "Delete",
        action: (signal) => replaceRule(id, rule, undefined, signal),
      }),
    );
  /** @param {Rule} rule @param {Child} footer */
  const row = (rule, footer) =>
    h(
      "div",
      { key: rule.name, class: "rule stack" },
      box("", h("strong", null, rule.name), box("quiet", summaryOf(rule))),
      footer,
    );
  /** @param {Rule} rule */
  const buttons = (rule) =>
    box(
      "row",
      button("Edit", () => openDialog(h(RuleDialog, { id, rule }))),
      button("Delete", () => confirmDeletion(rule)),
    );
  const shared = sharedSite(status(), camera).rules;
  return box(
    "panel stack",
    h("h2", null, "Rules"),
    shared.length + camera.rules.length === 0 &&
      h("p", { class: "quiet" }, "A rule makes an alert, and can send it to a phone or a chat."),
    camera.analysis !== "full" &&
      h(
        "p",
        { class: "caution" },
        "Rules fire only while this camera is set to track every frame.",
      ),
    shared.map((rule) => row(rule, box("quiet", "For all cameras, in the job file"))),
    camera.rules.map((rule) => row(rule, mayChange() && buttons(rule))),
    box(
      "row end",
      button("Close", close),
      mayChange() &&
        button("Add a rule", () => openDialog(h(RuleDialog, { id })), { class: "primary" }),
    ),
  );
}
