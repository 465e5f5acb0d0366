// The model, and prediction as dtree does it. A row holds encoded values by feature; NaN is missing.
"use strict";

const model = JSON.parse(document.getElementById("model").textContent);
const [THRESHOLD, SUBSET, MULTIWAY, OBLIQUE] = [1, 2, 3, 5];
const [SPREAD, STOP] = [-1, -2];
const UNSEEN = -1;

const regression = model.labels === null;
const nodeCount = model.kind.length;
const statWidth = model.stats.length / nodeCount;
const firstChild = new Int32Array(nodeCount);
const parentOf = new Int32Array(nodeCount);
const weightOf = new Float64Array(nodeCount);
for (let node = 0, next = 1; node < nodeCount; next += model.n_children[node++]) {
  firstChild[node] = next;
  parentOf.fill(node, next, next + model.n_children[node]);
  weightOf[node] = regression ? statsOf(node)[0] : statsOf(node).reduce((sum, count) => sum + count);
}

function statsOf(node) {
  return model.stats.slice(node * statWidth, (node + 1) * statWidth);
}

function childrenOf(node) {
  return Array.from({ length: model.n_children[node] }, (_, branch) => firstChild[node] + branch);
}

function itemsOf(node, array = model.items) {
  return array.slice(model.item_start[node], model.item_start[node] + model.item_count[node]);
}

function featuresOf(node) {
  if (!model.n_children[node]) return [];
  return model.kind[node] === OBLIQUE ? itemsOf(node) : [model.feature[node]];
}

function pathTo(node) {
  const path = [node];
  while (node) path.push((node = parentOf[node]));
  return path.reverse();
}

// The class shares, or the mean, of a node's training rows.
function observed(node) {
  return regression ? [statsOf(node)[1]] : statsOf(node).map((count) => count / (weightOf[node] || 1));
}

// A node's answer. The page lists the answers only if some differ from what was observed.
function valuesOf(node) {
  return model.values ? model.values[node] : observed(node);
}

function branchAt(node, row) {
  const kind = model.kind[node];
  let value = row[model.feature[node]];
  if (kind === OBLIQUE) {
    const coefficients = itemsOf(node, model.coefficients);
    value = itemsOf(node).reduce((sum, feature, at) => sum + coefficients[at] * row[feature], 0);
  }
  if (Number.isNaN(value)) return model.missing[node];
  if (kind === THRESHOLD || kind === OBLIQUE) return Number(value > model.threshold[node]);
  if (kind === MULTIWAY) return value === UNSEEN ? STOP : value;
  return kind === SUBSET ? Number(!itemsOf(node).includes(value)) : 0;
}

// The class of least expected cost. The first wins ties.
function decide(values) {
  const cost = (label) => values.reduce((sum, value, actual) => sum + value * model.costs[actual][label], 0);
  const expected = values.map((value, label) => (model.costs ? cost(label) : -value));
  const least = Math.min(...expected);
  return expected.findIndex((own) => own <= least + model.tie);
}

// `flow` maps each node that the row reaches to the share of it that does. `ends` are the nodes that answer.
function predict(row) {
  const flow = new Map([[0, 1]]);
  const ends = [];
  let values = observed(0).fill(0);
  for (const [node, share] of flow) {
    const branch = model.n_children[node] ? branchAt(node, row) : STOP;
    if (branch === STOP) {
      ends.push(node);
      values = valuesOf(node).map((value, at) => values[at] + share * value);
    } else if (branch === SPREAD) {
      for (const child of childrenOf(node)) {
        if (weightOf[child] > 0) flow.set(child, share * (weightOf[child] / weightOf[node]));
      }
    } else {
      flow.set(firstChild[node] + branch, share);
    }
  }
  return { flow, ends, values, label: regression ? null : decide(values) };
}
