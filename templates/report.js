// Conveniences only: the page is whole without them.
(() => {
  // A figure's title and caption are text on the page, so they are drawn in when it is saved.
  async function save(figure) {
    const image = new Image();
    image.src = figure.querySelector("img").src;
    await image.decode();
    const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
    const look = getComputedStyle(figure), margin = 36, lines = [];
    const parts = [...figure.querySelector("figcaption").childNodes].filter(node => node.nodeName != "BUTTON");
    const [title, caption] = [parts[0].textContent, parts.slice(1).map(node => node.textContent).join("")];
    let top = margin;
    const write = (text, size, weight, colour) => {
      const font = (pen.font = `${weight} ${size}px ${look.fontFamily}`);
      for (let rest = [...text.trim()]; rest.length; ) {
        let end = rest.length;
        while (end > 1 && pen.measureText(rest.slice(0, end).join("")).width > image.width) {
          const space = rest.lastIndexOf(" ", end - 1);
          end = space > 0 ? space : end - 1;
        }
        lines.push([rest.splice(0, end).join("").trim(), (top += 1.3 * size), font, colour]);
      }
    };
    const muted = look.getPropertyValue("--muted");
    write(title, 32, 700, look.color);
    write(caption, 26, 400, muted);
    const imageTop = top + margin;
    top = imageTop + image.height + margin / 3;
    write([document.title, document.querySelector(".byline")?.textContent].filter(Boolean).join(" · "), 22, 400, muted);
    Object.assign(canvas, { width: image.width + 2 * margin, height: top + margin });
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(image, margin, imageTop);
    for (const [text, y, font, fillStyle] of lines) Object.assign(pen, { font, fillStyle }).fillText(text, margin, y);
    const download = figure.id.replace(/^figure-/, "") + ".png";
    Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download }).click();
  }
  for (const button of document.querySelectorAll("figure .save")) {
    button.hidden = false;
    button.addEventListener("click", () => save(button.closest("figure")));
  }

  // Tables have a plain minus already. This is for a number that is copied out of a sentence.
  document.addEventListener("copy", event => {
    const text = String(getSelection()).trim();
    if (!/^−\S+$/.test(text)) return;
    event.clipboardData.setData("text/plain", text.replace("−", "-"));
    event.preventDefault();
  });
})();
