// The script of replay.html.

import { fetchData } from "./fetching.js";
import { openViewer } from "./viewer.js";
import { showFailure } from "./widgets.js";

const element = document.getElementById("viewer");
try {
  const [box, reel] = await Promise.all([fetchData(element.dataset.box), fetchData(element.dataset.reel)]);
  (await openViewer(element, box)).add(reel);
} catch (error) {
  showFailure(element, error);
}
