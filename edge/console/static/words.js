// The service speaks in the configuration file's keys. The page speaks in the words of its forms.

const REWORDED = [
  [/`(\w+)`: expected /, "`$1` must be "],
  [/ > (-?[\d.]+?)(\.0)?(?![\d.])/, " above $1"],
  [/ >= (-?[\d.]+?)(\.0)?(?![\d.])/, " of at least $1"],
  [/ <= (-?[\d.]+?)(\.0)?(?![\d.])/, " of at most $1"],
  [/; add region = .*/, "; drag one on the picture"],
  [/anchor '(.*)' of field '(.*)' is no target.*/, "the field “$2” follows the anchor “$1”; change that field first"],
];

function labelOf(key) {
  const part = document.querySelector(`[data-label="${key}"]`);
  if (part?.tagName === "SPAN") return part.textContent;
  const label = part ?? document.querySelector(`label > [name="${key}"]`)?.parentElement;
  return label ? `“${label.firstChild.textContent.trim()}”` : key.replaceAll("_", " ");
}

export function plain(message) {
  const reworded = REWORDED.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
  return reworded.replace(/`(\w+)`/g, (_, key) => labelOf(key));
}

export const sentence = (message) => plain(message).replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.");

export function ago(seconds) {
  if (seconds < 1.5) return "just now";
  const [unit, length] = [["days", 86400], ["h", 3600], ["min", 60], ["s", 1]].find(([, length]) => seconds >= 1.5 * length);
  return `${Math.round(seconds / length)} ${unit} ago`;
}
