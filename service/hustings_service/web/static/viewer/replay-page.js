// The script of replay.html.

import { fetchData } from "./fetching.js";
import { openViewer } from "./viewer.js";
import { showFailure } from "./widgets.js";

const element = document.getElementById("viewer");
try {
  const [box, reel] = await Promise.all([fetchData(element.dataset.box), fetchData(element.dataset.reel)]);
  const viewer = await openViewer(element, box);
  viewer.add(reel);
  while (viewer.reel.last < viewer.reel.end) {
    viewer.add(await fetchData(`${element.dataset.reel}?from=${viewer.reel.last + 1}`));
  }
} catch (error) {
  showFailure(element, error);
}
