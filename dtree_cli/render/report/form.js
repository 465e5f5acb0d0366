// The form that predicts a typed row, and the controls of the rules.

const MOST_LIT = 60; // beyond the nodes that a row reaches whole
const form = byId("row");
const inputs = model.fields.map(inputFor);

function inputFor(field) {
  const input = element(field.type === "categorical" ? "select" : "input", "");
  if (field.type === "categorical") {
    input.add(new Option("(missing)", ""));
    field.categories.forEach((name, code) => input.add(new Option(name, code)));
    input.add(new Option("(another value)", UNSEEN));
  } else {
    const type = field.type === "numeric" ? "number" : field.hasTime ? "datetime-local" : "date";
    Object.assign(input, { type, step: type === "datetime-local" ? "1" : "any", placeholder: "missing" });
  }
  input.id = `field-${field.index}`;
  form.append(element("label", "", element("span", "", field.name), input));
  return input;
}

function typedRow() {
  const row = [];
  model.fields.forEach((field, at) => {
    const input = inputs[at];
    const value = field.type === "date" ? input.valueAsNumber / 1000 : Number(input.value);
    row[field.index] = input.value === "" ? NaN : value;
  });
  return row;
}

function answerParts({ flow, ends, values, label }) {
  const answer = regression
    ? element("output", "", numberText(values[0], ends[0]))
    : element("output", `chip ${colourOf(label)}`, model.classes[label]);
  answer.id = "prediction";
  answer.dataset.values = JSON.stringify(values);
  const parts = regression ? [answer] : [answer, sharesBar(values), element("p", "note", sharesText(values))];
  if (ends.length > 1) {
    const blend = `Missing values spread the row over several branches, so this blends ${ends.length} answers.`;
    return [...parts, element("p", "note", blend)];
  }
  const steps = [...flow.keys()].slice(1).map((node) => element("li", "", model.conditions[node]));
  const stopped = model.n_children[ends[0]] ? " It has no branch for the new category." : "";
  const evidence = `Node ${ends[0]} answers, from ${rowsText(weightOf[ends[0]])} of training data.${stopped}`;
  return [...parts, element("ol", "", ...steps), element("p", "note", evidence)];
}

// With nothing typed, the answer is shown but no path is lit.
function update() {
  const row = typedRow();
  const result = predict(row);
  const reached = [...result.flow.keys()].sort((a, b) => result.flow.get(b) - result.flow.get(a));
  const asked = new Set(reached.flatMap(featuresOf));
  const gaps = model.fields.filter((field) => asked.has(field.index) && Number.isNaN(row[field.index]));
  const unreadable = model.fields.find((_, at) => inputs[at].validity.badInput);
  const parts = unreadable ? [element("p", "note", `Finish or clear ${unreadable.name}.`)] : answerParts(result);
  if (gaps.length && !unreadable) {
    parts.push(element("p", "note", `Taken as missing: ${gaps.map((field) => field.name).join(", ")}.`));
  }
  byId("result").replaceChildren(...parts);
  model.fields.forEach((field, at) => inputs[at].parentNode.classList.toggle("asked", asked.has(field.index)));
  const whole = reached.filter((node) => result.flow.get(node) === 1).length;
  light(unreadable || inputs.every((input) => input.value === "") ? [] : reached.slice(0, whole + MOST_LIT));
}

form.oninput = update;
form.onsubmit = (event) => event.preventDefault();
form.onreset = () => setTimeout(update); // the fields are cleared after this event

const classFilter = byId("rule-class");
classFilter.hidden = regression;
model.classes.forEach((name, label) => classFilter.add(new Option(name, label)));
classFilter.onchange = () => {
  for (const rule of document.querySelectorAll(".rules tbody tr")) {
    rule.hidden = classFilter.value !== "" && rule.dataset.label !== classFilter.value;
  }
};
byId("rules").onclick = ({ target }) => {
  if (target.dataset.node) light(pathTo(Number(target.dataset.node)));
};

update();
