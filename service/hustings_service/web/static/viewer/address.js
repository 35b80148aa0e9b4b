// The move and the viewpoint in the page's address: `#move=57&view=2`. A move is numbered as `hustings replay` has it.

export function readAddress(reel) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [move, viewpoint] = [fields.get("move"), fields.get("view")];
  return {
    index: move === "end" ? reel.end : /^\d+$/.test(move) ? Number(move) + 1 : null,
    viewpoint: reel.viewpoints.includes(viewpoint) ? viewpoint : null,
  };
}

export function addressOf(index, viewpoint) {
  const address = new URL(location);
  address.hash = `${index ? `move=${index - 1}&` : ""}view=${viewpoint}`;
  return address.href;
}

let pending = null;

/** It waits for a lull, since a browser refuses a page that rewrites its address many times a second. */
export function writeAddress(index, viewpoint) {
  clearTimeout(pending);
  pending = setTimeout(() => history.replaceState(null, "", addressOf(index, viewpoint)), 300);
}
