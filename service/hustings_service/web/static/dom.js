// Making elements. Strings always become text, never markup.

/**
 * `html("a.button.quiet", { href, onclick }, "Text", child, [more])`. The attributes may be left out.
 * A child or attribute that is null, undefined or false is skipped. `style` is an object of CSS properties.
 */
export function html(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), classes, rest);
}

/** Like `html`, for SVG. */
export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/** Replace an element's children, which are given as to `html`. */
export function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** `+3`, `0` or `−3`. */
export const signed = (number) => (number > 0 ? `+${number}` : figure(number));

/** A number with a true minus sign. */
export const figure = (number) => String(number).replace("-", "−");

/** `1 loan` or `2 loans`. */
export const counted = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

const isPresent = (value) => value !== null && value !== undefined && value !== false;

function fill(element, classes, rest) {
  const attributes = isPresent(rest[0]) && Object.getPrototypeOf(rest[0]) === Object.prototype ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else if (name === "class") classes.push(...[value].flat().filter(Boolean));
    else if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return setChildren(element, rest);
}
