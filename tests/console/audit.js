// What keeps a rendered page from being read or worked: a list of complaints.
() => {
  const channels = (colour) => [...colour.match(/[\d.]+/g).map(Number), 1].slice(0, 4);
  const over = (top, below) => below.map((value, at) => (at < 3 ? top[at] * top[3] + value * (1 - top[3]) : 1));
  const grounds = new Map([[null, [255, 255, 255, 1]]]);
  const background = (element) => {
    if (!grounds.has(element)) {
      grounds.set(element, over(channels(getComputedStyle(element).backgroundColor), background(element.parentElement)));
    }
    return grounds.get(element);
  };
  const linear = (value) => (value <= 10.31 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const contrast = (one, other) => Math.max(light(one) / light(other), light(other) / light(one));
  const scale = ({ a, b }) => Math.hypot(a, b);
  const complaints = new Set();
  const complain = (what, element) => complaints.add(`${what}: ${element.outerHTML.slice(0, 90)}`);

  if (document.documentElement.scrollWidth > innerWidth) complaints.add("wider than the screen");
  for (const element of document.body.querySelectorAll("*")) {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const style = getComputedStyle(element);
    if (element.matches("input, select, textarea")) {
      if (!element.labels.length && !element.ariaLabel) complain("no label", element);
      const edge = contrast(channels(style.borderTopColor), background(element.parentElement));
      if (edge < 3 && !element.matches("[type=checkbox], [type=radio]")) complain("faint edge", element);
    }
    if (element.matches("a, button") && (element.tabIndex < 0 || !(element.textContent.trim() || element.ariaLabel))) {
      complain("not for the keyboard", element);
    }
    const text = [...element.childNodes].find((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (!text || element.matches("textarea")) continue;
    const isDrawn = element instanceof SVGTextElement;
    const shape = isDrawn && element.parentElement.querySelector(":scope > rect[rx]:not(.bar)");
    const ground = shape ? channels(getComputedStyle(shape).fill) : background(element);
    const ink = channels(isDrawn ? style.fill : style.color);
    ink[3] *= style.opacity;
    if (contrast(over(ink, ground), ground) < 4.5) complain("low contrast", element);
    if (parseFloat(style.fontSize) * (isDrawn ? scale(element.getScreenCTM()) : 1) < 10) complain("tiny", element);
    const range = document.createRange();
    range.selectNode(text);
    const lines = range.getClientRects().length;
    if (lines > 2 && !element.closest("pre") && text.data.trim().length / lines < 4) complain("squeezed", element);
  }
  return [...complaints];
}
