// Making one tree like another in place, so that scroll, focus, selection and what has been typed all stay.

/** Children are matched by `data-key`, and those without one in order. */
export function morph(element, fresh) {
  const focused = document.activeElement;
  update(element, fresh);
  // An element that changes places loses the focus.
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function update(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  // A list that is open would close.
  if (node === document.activeElement && node.localName === "select") return;
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  updateChildren(node, fresh);
}

function updateChildren(parent, fresh) {
  const chosen = parent.localName === "select" ? parent.value : null;
  const spare = Map.groupBy(parent.childNodes, kindOf);
  const wanted = [...fresh.childNodes].map((child) => {
    const old = spare.get(kindOf(child))?.shift();
    if (old) update(old, child);
    return old ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
  if (chosen !== null) parent.value = chosen;
}

const kindOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
