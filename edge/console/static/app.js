import { redraw, watch } from "./live.js";
import { loadSetup, open } from "./setup.js";
import "./trying.js";

const tabs = document.querySelectorAll("[role=tab]");
for (const tab of tabs) {
  tab.onclick = () => {
    tabs.forEach((each) => each.setAttribute("aria-selected", each === tab));
    document.body.dataset.tab = tab.dataset.tab;
    open(null);
    loadSetup().catch(() => {}); // another page may have changed it; `watch` reports a service that is gone
  };
}
addEventListener("resize", redraw);
watch(loadSetup);
