  // Part of what-if.js, for a dated series. It follows scoring/forecast.py.
  function periodsAhead() {
    const { column, part, shares, scale, last, step, rounding } = model.forecast;
    const time = columns.get(column) + (shares ? shares[clip(floor(columns.get(part)), 0, shares.length - 1)] : 0);
    return floor(((scale == "months" ? months(time) : time) - last) / step + rounding);
  }
  function forecast(size) {
    const { ends, cycle, scatter, held, base } = model.forecast, ahead = periodsAhead();
    const cycles = max(Math.ceil((ahead - ends[0].length) / cycle), 0), period = ahead - cycles * cycle;
    const [middle, ...range] = ends.map(end => end[period - 1]), moved = middle + cycles * (ends[0].at(-1) - ends[0].at(-1 - cycle));
    for (const [name, value] of held) columns.set(name, value);
    const now = predict(size), carried = x => (link == "log" ? x * now.unbounded / base : x - base + now.unbounded);
    const [mean, low, high] = [moved, ...range.map(end => moved + (end - middle) * ahead / period)].map(carried);
    const growth = !scatter ? 0 : link == "log" ? mean / now[0] : 1;
    const single = [mean - hypot(mean - low, (now[0] - now[3]) * growth), mean + hypot(high - mean, (now[4] - now[0]) * growth)];
    return [mean, low, high, ...single].map(x => clip(x, lowest, link == "log" ? Infinity : highest));
  }
