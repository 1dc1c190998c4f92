// The what-if panel. It follows model/predict.py, from the values in analysis/what_if.
(() => {
  const panel = document.querySelector(".what-if");
  if (!panel) return;
  const model = JSON.parse(panel.dataset.model), boxes = [...panel.querySelectorAll("[data-column]")];
  const { abs, exp, floor, hypot, log, max, min, sqrt } = Math, DAY = 864e5;
  const clip = (x, low, high) => min(max(x, low), high), finite = x => (Number.isFinite(x) ? x : NaN);
  const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
  const months = days => { const d = new Date(floor(days) * DAY); return (d.getUTCFullYear() - 1970) * 12 + d.getUTCMonth(); };
  // The piece between two knots that x falls in, and how far along it.
  const place = (x, knots) => {
    const i = clip(knots.filter(knot => knot <= x).length - 1, 0, knots.length - 2);
    return [i, (x - knots[i]) / (knots[i + 1] - knots[i])];
  };

  let controls, columns;
  const arithmetic = {
    Add: (a, b) => a + b, Sub: (a, b) => a - b, Mult: (a, b) => a * b, Div: (a, b) => a / b, Pow: (a, b) => a ** b,
    Mod: (a, b) => a % b + (a % b * b < 0 ? b : 0), FloorDiv: (a, b) => Math.round((a - arithmetic.Mod(a, b)) / b),
    Eq: (a, b) => a == b, NotEq: (a, b) => a != b, Lt: (a, b) => a < b, LtE: (a, b) => a <= b, Gt: (a, b) => a > b, GtE: (a, b) => a >= b,
    And: min, Or: max, abs, exp, log, log10: Math.log10, sqrt, months,
  };
  const operations = {
    control: name => controls.get(name),
    column: name => columns.get(name),
    pick: (code, values) => values[code] ?? NaN,
    absent: x => +isNaN(x),
    filled: (x, fill) => (isNaN(x) ? fill : x),
    rest: (x, lead, beta, scale) => (x - dot([1, ...lead], beta)) / scale,
    flooredLog: (x, least) => log(max(x, least)) + min(x / least - 1, 0),
    polynomial: (x, first, centre, scale, length) => Array.from({ length }, (_, k) => (x - first) / scale * ((x - centre) / scale) ** k),
    step: (x, at) => [+(x >= at)],
    factor: (code, coded, average) => (code < 0 ? average : coded.map(one => +(one == code))),
    pieces: (x, knots, heights) => {
      const [i, t] = place(x, knots);
      return heights[i].map((height, k) => height + clip(t, 0, 1) * (heights[i + 1][k] - height));
    },
    spline: (x, knots, cubics) => {
      const [i, far] = place(x, knots), t = clip(far, 0, 1);
      return cubics[i].map(([a, b, c, d]) => ((a * t + b) * t + c) * t + d + (far - t) * ((3 * a * t + 2 * b) * t + c));
    },
    product: (...parts) => parts.reduce((left, right) => left.flatMap(a => right.map(b => a * b))),
  };
  function evaluate(expression) {
    if (!Array.isArray(expression) || typeof expression[0] != "string") return expression;
    const [name, ...rest] = expression, given = rest.map(evaluate);
    if (name in operations) return operations[name](...given);
    return given.some(isNaN) ? NaN : finite(+arithmetic[name](...given));
  }

  const [lowest, highest] = [model.bounds[0] ?? -Infinity, model.bounds[1] ?? Infinity], { link, whole } = model;
  const meanOf = { identity: x => x, log: x => exp(clip(x, -150, 150)), logit: x => whole / (1 + exp(clip(-x, -36, 150))) }[link];
  function error(row, root) {
    const sums = [];
    row.forEach((x, i) => x && (root[i] ?? [NaN, 1]).forEach((n, k, [unit]) => k && (sums[k - 1] = (sums[k - 1] ?? 0) + x * unit * n)));
    return hypot(...sums);
  }

  function measuredRange({ power, centre, sigma, critical, below, above, along, curve }, linear, row) {
    const [steady, back] = link == "identity" ? [x => x, x => x]
      : link == "logit" ? [x => Math.asin(sqrt(clip(x / whole, 0, 1))), x => whole * Math.sin(clip(x, 0, Math.PI / 2)) ** 2]
      : power == 2 ? [log, meanOf] : [sqrt, x => max(x, 0) ** 2];
    if (curve) {
      const { knots, sds } = curve, x = columns.get(along) ?? linear[0], last = knots.length - 1, [i, t] = place(x, knots);
      const [end, inner] = t < 0 ? [0, min(2, last)] : [last, max(last - 2, 0)];
      const beyond = sds[end] + (sds[inner] - sds[end]) / (knots[inner] - knots[end]) * (x - knots[end]);
      sigma = !last ? sds[0] : t < 0 || t > 1 ? max(beyond, sds[end] / 3) : sds[i] + t * (sds[i + 1] - sds[i]);
    }
    const [mean, low, high] = linear.map(x => steady(meanOf(x)));
    let margin = (high - low) / 2;
    if (model.usual) {
      const usual = error(row, model.usual) * critical;
      margin = usual + clip(((margin / usual || 0) - 1.2) / 0.3, 0, 1) * (margin - usual);
    }
    return [back(min(mean + centre - hypot(below * sigma, margin), low)), back(max(mean + centre + hypot(above * sigma, margin), high))];
  }
{% if report.what_if.model.counted is defined %}
{% include "what-if-counts.js" %}

{% endif %}
{% if report.what_if.model.forecast %}
{% include "what-if-forecast.js" %}

{% endif %}

  // The mean, the ends of its interval and those of a single row's range, for one unit of size.
  function predict(size) {
    const row = [1, ...model.terms.flatMap(evaluate)], value = dot(row, model.beta), errors = model.roots.map(root => error(row, root));
    const se = model.pinned && error(row, model.pinned) > 1e-6 * hypot(...row) ? NaN : max(...errors);
    const margin = (model.criticals[errors.indexOf(se)] ?? NaN) * se, kept = link == "log" ? min(value, log(highest)) : value;
    const linear = [kept, kept - margin, kept + margin];
    const ends = model.measured ? measuredRange(model.measured, linear, row) : model.counted ? countedRange(meanOf(kept), se || 0, size) : [NaN, NaN];
    return Object.assign([...linear.map(meanOf), ...ends].map(x => clip(x, lowest, highest)), { unbounded: meanOf(value) });
  }

  // Numbers as text/numbers.py and summary/prediction_words.py write them.
  const power = (x, digits) => +x.toExponential(digits).split("e")[1];
  function rounded(x, decimals) {
    const scaled = x * 10 ** decimals; // an exact half goes to the even digit, as in Python
    if (abs(scaled % 1) == 0.5 && Number.isInteger(x * 2 ** (decimals + 1))) x = 2 * Math.round(scaled / 2) / 10 ** decimals;
    x = decimals < 0 ? Math.round(x / 10 ** -decimals) * 10 ** -decimals : +x.toFixed(min(decimals, 100));
    if (!x) return (0).toFixed(decimals > 0 && decimals <= 6 ? decimals : 0);
    const size = power(x), places = clip(decimals, 0, 20), raised = [...`${size}`].map(digit => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit] ?? "⁻").join("");
    if (size < -5 || (size >= 9 && decimals < -3) || size >= 15) return `${(x / 10 ** size).toFixed(clip(size + decimals, 0, 15))}×10${raised}`;
    return x.toLocaleString("en-US", { minimumFractionDigits: places, maximumFractionDigits: places });
  }
  function percent(x) {
    if (x > 0 && x < 0.0005) return "under 0.1%";
    return x >= 0.9995 && x < 1 ? "over 99.9%" : rounded(100 * x, +((x && abs(x) < 0.0995) || (x > 0.99 && x < 1))) + "%";
  }
  function texts(values, { base, factor, share, positive, around: [before, after] }) {
    const shown = values.map(x => finite((base ? exp(min(x * base, 700)) : x) * factor)), [, low, high, rowLow, rowHigh] = shown;
    const written = shown.map((x, i) => {
      if (isNaN(x) || share) return isNaN(x) ? "–" : percent(values[i]);
      let se = max((high - low) / 2 || 0, (rowHigh - rowLow) / (i > 2 ? 16 : 160) || 0);
      se = positive && x ? min(se, x) : se;
      const counted = i > 2 && Number.isInteger(rowLow) && Number.isInteger(rowHigh) && x < 1e4;
      const exact = () => power(+x.toPrecision(6)), digits = () => (+x.toPrecision(6)).toExponential().replace(/e.*|\D/g, "").length;
      const decimals = counted ? 0 : se > 1e-13 * abs(x) ? 1 - power(se, 1) : isNaN(low) ? max(2 - power(x, 2), abs(x) < 1e5 ? 0 : -99) : digits() - 1 - exact();
      return (before + rounded(x, decimals)).replace(before + "-", "−" + before) + after;
    });
    return [written[0], ...[1, 3].map(i => [...new Set(written.slice(i, i + 2))].join(" to "))];
  }

  function update() {
    const read = box => box.type == "select-one" ? box.selectedIndex : box.valueAsNumber / (box.type == "number" ? box.dataset.factor : DAY);
    controls = new Map([...model.held, ...boxes.map(box => [box.dataset.column, read(box)])]);
    columns = new Map();
    for (const [name, expression] of model.columns) columns.set(name, evaluate(expression));
    const size = evaluate(model.size) ?? 1, ahead = model.forecast && periodsAhead() > 0, labels = new Map(model.labels);
    const own = box => box.labels[0].textContent, beyond = (x, low, high) => x < low - 1e-12 * abs(low) || x > high + 1e-12 * abs(high);
    const future = name => ahead && (name == model.forecast.column || name == model.forecast.part);
    const strays = boxes.filter(box => beyond(read(box), +box.dataset.low, +box.dataset.high) && !future(box.dataset.column));
    const odd = model.columns.filter(([name, , span]) => (span ? beyond(columns.get(name), ...span) && !future(name) : model.coded.includes(name) && columns.get(name) < 0));
    const outside = strays.length ? strays.map(own) : odd.map(([name]) => labels.get(name));
    const empty = boxes.filter(box => isNaN(read(box)) && (box.required || box.validity.badInput)).map(own);
    const lost = model.columns.filter(([name]) => isNaN(columns.get(name))).map(([name]) => labels.get(name));
    const fault = empty.length ? `Give a value for ${empty.join(", ")}.` : lost.length ? `These values give no ${lost[0]}.` : size > 0 ? "" : `Give a value above zero for ${model.sizeLabel}.`;
    const rates = fault ? Array(5).fill(NaN) : ahead ? forecast(size) : predict(size);
    const values = rates.map((x, i) => (model.counted && i > 2 && !ahead ? Math.round(x * size * 1e6) / 1e6 : x * size));
    const [estimate, interval, single] = texts(values, model.main), rate = model.rate && texts([...rates.slice(0, 3), NaN, NaN], model.rate);
    const shown = { estimate, interval, single, rate: rate && (isNaN(rates[1]) ? rate[0] : `${rate[0]} (${rate[1]})`) };
    for (const cell of panel.querySelectorAll("[data-shows]")) cell.textContent = shown[cell.dataset.shows];
    // A forecast of a series with one row a period has only one range.
    panel.querySelector("[data-shows=interval]")?.parentNode.toggleAttribute("hidden", !!ahead && interval == single);
    for (const box of boxes) box.classList.toggle("outside", strays.includes(box));
    const remark = panel.querySelector(".callout");
    remark.textContent = fault || [
      outside.length && `Outside the range of the data: ${outside.join(", ")}. The pattern may not hold there, and the range does not allow for that.`,
      ahead && "A forecast from the series’ recent course.",
      !ahead && abs(rates.unbounded - rates[0]) > 1e-12 * abs(rates[0]) && "The fit runs past the values that can occur or that the data have, so the prediction stops at their limit.",
      model.neverNegative && values[0] < 0 && "The prediction is negative, unlike every value in the data: do not use it.",
    ].filter(Boolean).join(" ");
    remark.hidden = !remark.textContent;
    panel.dataset.values = values;
  }
  panel.addEventListener("input", update);
  addEventListener("pageshow", update); // a browser may restore what was typed
  update();
  for (const part of document.querySelectorAll(".what-if, .to-what-if")) part.hidden = false;
})();
