import { h } from "preact";
import { useState } from "preact/hooks";
import { change, refreshStatus } from "./api.js";
import { box, choiceField, Dialog, textField } from "./controls.js";
import { DestinationFields, destinationsIn } from "./destinations.js";
import { listIn, timeZone } from "./format.js";
import { useDraft } from "./hooks.js";
import { sharedSite } from "./outlines.js";
import { cameraWith, status } from "./store.js";

/** By the keys of the API and of the job file, which messages use. @type {Labels} */
const LABELS = {
  name: "Name",
  classes: "Classes",
  with: "Only with",
  without: "Only without",
  for: "For at least (s)",
  at_least: "Minimum number of objects",
  "at-least": "Minimum number of objects",
  "faster-than": "Faster than (km/h)",
  when: "Only at these times",
  publish: "Send to",
  ground: "Mark the ground",
};

/**
 * Adds, changes or deletes one rule, and keeps what others have done to the rest.
 * @param {string} id @param {Rule | undefined} old @param {object | undefined} rule
 * @param {AbortSignal} signal
 */
export async function replaceRule(id, old, rule, signal) {
  await refreshStatus();
  const { rules = [], revision } = cameraWith(id) ?? {};
  const at = old
    ? rules.findIndex((own) => JSON.stringify(own) === JSON.stringify(old))
    : rules.length;
  if (at < 0)
    throw new Error("This rule has changed since you opened it. Cancel, and open it again.");
  const changed = [...rules.slice(0, at), ...(rule ? [rule] : []), ...rules.slice(at + 1)];
  await change("PATCH", "cameras", id, { rules: changed, revision }, signal);
}

/** @param {Rule | undefined} rule */
function draftOf(rule) {
  /** @param {number | undefined} value */
  const number = (value) => String(value || "");
  return {
    name: rule?.name ?? "",
    classes: rule?.classes.join(", ") ?? "",
    zone: rule?.zone ?? "",
    line: rule?.line ?? "",
    direction: rule?.direction ?? "",
    for: number(rule?.for_s),
    atLeast: number(rule?.at_least),
    speed: number(rule?.faster_than_kmh),
    cooldown: number(rule?.cooldown_s),
    with: rule?.with.join(", ") ?? "",
    without: rule?.without.join(", ") ?? "",
    when: rule?.when.join("; ") ?? "",
  };
}

/** @param {{id: string, rule?: Rule}} props */
export function RuleDialog({ id, rule }) {
  const { draft, bind } = useDraft(() => draftOf(rule));
  const [destinations, setDestinations] = useState(
    /** @type {DestinationDraft[]} */ (rule?.publish ?? []),
  );
  const camera = cameraWith(id);
  const sites = camera ? [sharedSite(status(), camera), camera] : [];
  const lines = sites.flatMap((site) => site.lines);
  const zones = sites.flatMap((site) => site.zones);
  const crosses = draft.line !== "";
  const names = lines.find(({ name }) => name === draft.line)?.directions ?? [];
  // A rule may give a direction by its line's name for it.
  const direction = ["in", "out"][names.indexOf(draft.direction)] ?? draft.direction;
  /** @param {AbortSignal} signal */
  const action = (signal) => {
    const edited = {
      name: draft.name.trim(),
      classes: listIn(draft.classes),
      zone: draft.zone,
      line: draft.line,
      direction: crosses ? direction : "",
      for_s: crosses ? 0 : Number(draft.for),
      at_least: crosses ? 0 : Number(draft.atLeast),
      faster_than_kmh: Number(draft.speed),
      cooldown_s: Number(draft.cooldown),
      with: listIn(draft.with),
      without: listIn(draft.without),
      when: listIn(draft.when, ";"),
      publish: destinationsIn(destinations),
      clip: rule?.clip,
    };
    return replaceRule(id, rule, edited, signal);
  };
  /** @param {string} none @param {Shape[]} shapes */
  const choices = (none, shapes) => [["", none], ...shapes.map(({ name }) => [name, name])];
  const amount = { type: "number", min: 0, step: "any" };
  return h(
    Dialog,
    { title: rule ? `The rule ${rule.name}` : "Add a rule", verb: "Save", action, labels: LABELS },
    box(
      "pairs",
      textField(LABELS.name, bind("name"), { required: true, maxLength: 100 }),
      textField(LABELS.classes, bind("classes"), { placeholder: "Any, or such as car, truck" }),
      choiceField("In the zone", bind("zone"), choices("Anywhere", zones)),
      choiceField("Crossing the line", bind("line"), choices("None", lines)),
      crosses &&
        choiceField("Direction", { ...bind("direction"), value: direction }, [
          ["", "Either"],
          ["in", names[0] ?? "in"],
          ["out", names[1] ?? "out"],
        ]),
      !crosses && textField(LABELS.for, bind("for"), amount),
      !crosses && textField(LABELS.at_least, bind("atLeast"), { ...amount, step: 1 }),
      textField(LABELS["faster-than"], bind("speed"), amount),
      textField("Cooldown (s)", bind("cooldown"), amount),
      textField(LABELS.with, bind("with"), { placeholder: "Such as backpack" }),
      textField(LABELS.without, bind("without"), { placeholder: "Such as helmet" }),
    ),
    textField(LABELS.when, bind("when"), {
      placeholder: "Always",
      hint: `Such as mon-fri 22:00-06:00 ${timeZone}; sat-sun. The default time zone is the NVR’s.`,
    }),
    h(DestinationFields, { destinations, set: setDestinations, camera: id, rule: draft.name }),
  );
}
