// A game's options: as fields of a form, as parameters of an address, and in words.

import { field, h, select } from "../dom.js";
import { capitalised } from "../words.js";

const PREFIX = "option.";

const labelOf = (name) => capitalised(name.replaceAll("_", " "));
const inWords = (value) => (value === true ? "yes" : value === false ? "no" : String(value));
const choicesOf = ({ type, choices }) => (type === "boolean" ? [true, false] : choices);

export function optionFields({ options = [] }) {
  return options.map((option) => {
    const { name, type, default: value, least, most } = option;
    const listed = choicesOf(option);
    const properties = { name: PREFIX + name, "data-default": String(value) };
    const step = type === "integer" ? 1 : "any";
    const control = listed
      ? select(
          properties,
          listed.map((choice) => [choice, inWords(choice)]),
          value,
        )
      : h("input", { ...properties, type: "number", value, min: least, max: most, step });
    return field(labelOf(name), control);
  });
}

/** The parameters for the options in `form` that are not at their defaults. */
export function changedOptions(form) {
  return [...form.querySelectorAll("[data-default]")]
    .filter((control) => control.value && control.value !== control.dataset.default)
    .map((control) => [control.name, control.value]);
}

/** The options in an address, as the server takes them. It is the judge of whether they fit. */
export function optionsIn({ options = [] }, query) {
  const read = ([key, text]) => {
    const name = key.slice(PREFIX.length);
    const listed = choicesOf(options.find((option) => option.name === name) ?? {});
    const number = Number.isFinite(Number(text)) ? Number(text) : text;
    return [name, listed ? (listed.find((choice) => String(choice) === text) ?? text) : number];
  };
  return Object.fromEntries(
    [...query].filter(([key, text]) => key.startsWith(PREFIX) && text).map(read),
  );
}

export function optionsText(options = {}) {
  const each = ([name, value]) => `${labelOf(name)}: ${inWords(value)}.`;
  return Object.entries(options)
    .filter(([, value]) => typeof value !== "object")
    .map(each)
    .join(" ");
}
