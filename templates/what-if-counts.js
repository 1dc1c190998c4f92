  // Part of what-if.js, for counts. It follows CountedRange in model/ranges.py.
  function incompleteBeta(a, b, x, y = 1 - x) {
    if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(b, a, y, x);
    // What Stirling's formula misses of log gamma. Its large parts cancel in `front`.
    const missed = z => (z < 15 ? missed(z + 1) + (z + 0.5) * Math.log1p(1 / z) - 1 : (1 - 1 / (30 * z * z)) / (12 * z));
    const part = (n, share, gap) => n * (abs(gap) < n / 2 ? Math.log1p(gap / n) : log(share * (a + b) / n));
    const gap = x * b - y * a, front = part(a, x, gap) + part(b, y, -gap) - missed(a) - missed(b) + missed(a + b);
    let c = 1, d = 0, fraction = 1;
    for (let n = 1; n < 1e5 && !(abs(c * d - 1) < 1e-13 && n % 2 == 0); n++) {
      const m = floor(n / 2), step = x * (n % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((n - 1 + a) * (a + n));
      [c, d] = [1 + step / c || 1e-300, 1 / (1 + step * d || 1e-300)];
      fraction *= c * d;
    }
    return exp(front) * sqrt(b / a / (a + b) / (2 * Math.PI)) / fraction;
  }
  function countedRange(rate, se, size) {
    const { confidence, times, excess } = model.counted, tail = (1 - confidence) / 2;
    const usual = (link == "log" ? rate : max(rate * (1 - rate), 1e-14)) * size;
    const variance = times * usual + excess * usual ** 2 + (usual * se) ** 2, most = highest * size, mirrored = link == "logit" && rate * size > most / 2;
    const mean = max(mirrored ? most - rate * size : rate * size, 1e-9), wide = max(variance, mean * (1 + 1e-6));
    const shareUpTo = count => {
      count = mean + (count + 0.5 - mean) * sqrt(wide / max(variance, 1e-9 * wide)) - 0.5;
      return count > -1 ? incompleteBeta(mean ** 2 / (wide - mean), max(count + 1, 1e-9), mean / wide, (wide - mean) / wide) : 0;
    };
    const nearest = share => {
      let below = -1, above = Math.ceil(mean + sqrt(variance / tail) + 1);
      for (let middle; (middle = floor((below + above) / 2)) > below && middle < above; )
        [below, above] = shareUpTo(middle) < share ? [middle, above] : [below, middle];
      return share - shareUpTo(below) < shareUpTo(above) - share ? below : above;
    };
    const low = min(nearest(tail) + 1, floor(mean));
    const high = min(max(nearest(min(shareUpTo(low - 1), 1.5 * tail) + confidence), Math.ceil(mean)), most);
    return (mirrored ? [most - high, most - low] : [low, high]).map(count => count / size);
  }
