"""The openly licensed data that the recipes start from. Run it to install the fonts and photos."""

import os
import re
import subprocess
from pathlib import Path

import cv2
import numpy as np

from camera.labelled import load_labelled

DEBIAN_FONTS = Path("/usr/share/fonts")
WEB_FONTS = Path("build/fonts/node_modules/@fontsource")

# Folders are named, so that a machine's other fonts do not change the models.
PRINT_FOLDERS = (
    "b612 bebas-neue courier-prime crosextra dejavu dosis fonts-oldstandard freefont gnutypewriter"
    " inconsolata lato league-spartan liberation2 national-park ocr-a ocr-b open-sans opendin osifont"
    " paratype play quicksand roboto routed-gothic urw-base35 yanone-kaffeesatz"
)
HAND_FOLDERS = "breip bwht comic-neue dancingscript fifthhorseman humor-sans kristi rufscript sjfonts"
WEB_PRINT = (
    "abril-fatface anton archivo-narrow barlow-condensed bitter fjalla-one libre-baskerville libre-franklin"
    " montserrat orbitron oswald playfair-display poppins rajdhani share-tech-mono vt323 alfa-slab-one"
    " antonio archivo-black arvo asap-condensed bodoni-moda chakra-petch cinzel dm-serif-display domine"
    " eb-garamond exo-2 fira-sans-condensed ibm-plex-mono ibm-plex-sans-condensed inter josefin-sans jost"
    " kanit league-gothic lexend merriweather nunito overpass pathway-gothic-one pt-sans-narrow roboto-slab"
    " rubik russo-one saira-extra-condensed sofia-sans-extra-condensed source-code-pro special-elite"
    " stardos-stencil teko titillium-web varela-round work-sans zilla-slab allerta-stencil"
    " big-shoulders-display jersey-10"
)
WEB_HAND = (
    "architects-daughter bad-script caveat cedarville-cursive coming-soon covered-by-your-grace"
    " gloria-hallelujah gochi-hand handlee homemade-apple indie-flower kalam la-belle-aurore mansalva"
    " marck-script nanum-pen-script nothing-you-could-do patrick-hand permanent-marker reenie-beanie"
    " rock-salt schoolbell shadows-into-light zeyada"
)
# Only the digits of these are used: many have capitals that nobody could tell from a digit.
WEB_SCRIPT = (
    "alex-brush allura amatic-sc annie-use-your-telescope arizonia beth-ellen bilbo birthstone"
    " calligraffitti caveat-brush chilanka comforter-brush cookie courgette crafty-girls damion"
    " dawning-of-a-new-day dekko delicious-handrawn delius east-sea-dokdo edu-au-vic-wa-nt-hand"
    " edu-nsw-act-foundation edu-qld-beginner edu-sa-beginner edu-tas-beginner edu-vic-wa-nt-beginner"
    " fuzzy-bubbles gaegu gamja-flower give-you-glory grape-nuts hi-melody itim just-another-hand"
    " just-me-again-down-here kaushan-script kavivanar klee-one kolker-brush licorice liu-jian-mao-cao"
    " long-cang loved-by-the-king ma-shan-zheng mali meddon mr-de-haviland mynerve nanum-brush-script neucha"
    " oooh-baby over-the-rainbow pangolin playpen-sans playwrite-ar playwrite-de-sas playwrite-fr-trad"
    " playwrite-it-trad playwrite-nl playwrite-us-trad poor-story qwigley qwitcher-grypen ruthie sacramento"
    " satisfy sedgwick-ave shantell-sans short-stack slackside-one smooch solitreo square-peg sriracha"
    " sue-ellen-francisco sunshiney swanky-and-moo-moo the-girl-next-door tillana twinkle-star vibur"
    " vujahday-script waiting-for-the-sunrise walter-turncoat whisper yellowtail yomogi yuji-syuku"
    " yusei-magic zen-kurenaido zhi-mang-xing"
)
BITMAP_FONTS = (
    "misc/5x7 misc/5x8 misc/6x9 misc/6x10 misc/6x12 misc/6x13 misc/6x13B misc/7x13 misc/7x13B misc/7x14B"
    " misc/8x13 misc/8x13B misc/9x15 misc/9x15B misc/9x18B misc/10x20 75dpi/helvR10 75dpi/helvR12"
    " 75dpi/helvB10 75dpi/helvB12 75dpi/helvB14 75dpi/helvR18 75dpi/lutBS12 75dpi/luBS12"
)
FALLBACK_FONT = DEBIAN_FONTS / "truetype/dejavu/DejaVuSans.ttf"  # it has the signs that others lack
NOT_PLAIN_TEXT = ("D050000L", "StandardSymbols", "Math", "OCRBE", "OCRBF", "OCRBX", "Hairline", "Thin")

DEBIAN_PACKAGES = (
    "fonts-b612 fonts-bebas-neue fonts-breip fonts-bwht fonts-comic-neue fonts-courier-prime"
    " fonts-crosextra-caladea fonts-crosextra-carlito fonts-dancingscript fonts-dejavu-core"
    " fonts-dejavu-extra fonts-dkg-handwriting fonts-dosis fonts-freefont-ttf fonts-gnutypewriter"
    " fonts-humor-sans fonts-inconsolata fonts-kristi fonts-lato fonts-league-spartan fonts-liberation2"
    " fonts-national-park fonts-ocr-a fonts-ocr-b fonts-oldstandard fonts-open-sans fonts-opendin"
    " fonts-osifont fonts-paratype fonts-play fonts-quicksand fonts-roboto-unhinted fonts-routed-gothic"
    " fonts-rufscript fonts-sjfonts fonts-urw-base35 fonts-yanone-kaffeesatz lomiri-wallpapers-16.04"
    " lomiri-wallpapers-20.04 mate-backgrounds opencv-doc plasma-workspace-wallpapers"
    " ukui-wallpapers wamerican xfonts-75dpi xfonts-base"
)
PHOTO_FOLDERS = ("/usr/share/backgrounds", "/usr/share/wallpapers", "/usr/share/doc/opencv-doc")
NOT_BACKGROUNDS = ("sudoku", "digits", "licenseplate", "screenshot", "leuven", "graf")


def mnist(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return MNIST's 60,000 training digits, (n, 28, 28) light on dark, and their labels."""
    pictures, labels, _ = load_labelled(data / "mnist", "train")
    return np.array(pictures), labels


def swiss(data: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the Swiss form cells, (n, 64, 64) dark on light, their labels and their writers."""
    with np.load(data / "glyphs-swiss.npz") as cells:
        return cells["images"], cells["labels"], cells["writer"]


def wheel_cells(data: Path) -> list[list[tuple[np.ndarray, float]]]:
    """Return each meter's pictures of single wheels, with how far each has turned, from 0 to 9.9."""
    meters: dict[str, list[tuple[np.ndarray, float]]] = {}
    for path in sorted((data / "wheel-cells").rglob("*.jpg", recurse_symlinks=True)):
        # The cells of LCDs show parts of their neighbours, and points that nobody labelled.
        if (label := re.match(r"(\d\.\d)_", path.name)) and not re.search("lcd|T330", str(path)):
            meter = re.sub(r"/\d{8}.*", "", str(path.parent))
            meters.setdefault(meter, []).append((cv2.imread(str(path)), float(label[1])))
    return [cells for cells in meters.values() if len(cells) >= 20]


def font_families(hand: bool = False, web: bool = True) -> list[list[Path]]:
    """Return the font files of each print or handwriting family. `web` adds those from npm."""
    families = [
        sorted(DEBIAN_FONTS.glob(f"*/{folder}/**/*.[ot]tf"))
        for folder in (HAND_FOLDERS if hand else PRINT_FOLDERS).split()
    ]
    if web:
        families += [
            sorted(WEB_FONTS.glob(f"{name}/files/{name}-latin-[47]00-*.woff"))
            for name in (WEB_HAND if hand else WEB_PRINT).split()
        ]
    if not all(families):
        raise SystemExit("some training fonts are missing; run `make training-data`")
    return [
        [path for path in paths if not any(word in path.name for word in NOT_PLAIN_TEXT)]
        for paths in families
    ]


def script_fonts() -> list[Path]:
    return [WEB_FONTS / name / "files" / f"{name}-latin-400-normal.woff" for name in WEB_SCRIPT.split()]


def bitmap_fonts() -> list[Path]:
    return [DEBIAN_FONTS / "X11" / f"{name}.pcf.gz" for name in BITMAP_FONTS.split()]


def photos(data: Path, side: int = 640) -> list[np.ndarray]:
    """Return BGR photos without numbers in them, at most `side` pixels on their longer side."""
    indoors = sorted((data / "backgrounds").rglob("*.jpg", recurse_symlinks=True))
    pictures, seen = [cv2.imread(str(path)) for path in indoors[:: len(indoors) // 500 + 1]], set()
    for path in sorted(path for folder in PHOTO_FOLDERS for path in Path(folder).rglob("*.jpg")):
        if (
            path.is_symlink()
            or path.stat().st_size < 20_000
            or any(word in path.name for word in NOT_BACKGROUNDS)
        ):
            continue
        large = path.stat().st_size > 600_000
        picture = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_4 if large else cv2.IMREAD_COLOR)
        if picture is None or min(picture.shape[:2]) < 150:
            continue
        likeness = (cv2.resize(picture, (3, 3), interpolation=cv2.INTER_AREA)[..., 1] // 32).tobytes()
        is_diagram = (picture.min(axis=2) > 235).mean() > 0.15  # these have numbers on them
        if not is_diagram and likeness not in seen:
            seen.add(likeness)
            scale = min(side / max(picture.shape), 1)
            pictures.append(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return pictures


def words() -> list[str]:
    return [
        word
        for word in Path("/usr/share/dict/words").read_text().split()
        if word.isascii() and word.isalpha()
    ]


if __name__ == "__main__":
    as_root = ["sudo"] if os.geteuid() else []
    subprocess.run(
        [*as_root, "apt-get", "install", "--yes", "--no-install-recommends", *DEBIAN_PACKAGES.split()],
        check=True,
    )
    web_fonts = [f"@fontsource/{name}@5" for name in f"{WEB_PRINT} {WEB_HAND} {WEB_SCRIPT}".split()]
    subprocess.run(["npm", "install", "--prefix", WEB_FONTS.parent.parent, *web_fonts], check=True)
