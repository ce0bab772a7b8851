"""What a pseudo-terminal shows, as a PNG."""

import subprocess

from PIL import Image, ImageDraw, ImageFont

SIZE, CELL, ROW, MARGIN = 20, 12, 24, 10
NAMED = {"brown": "#cdcd00", "brightbrown": "#ffff55", "blue": "#5c7cfa", "bfightmagenta": "#ff77ff"}


def font(pattern):
    return ImageFont.truetype(subprocess.check_output(["fc-match", "-f", "%{file}", pattern], text=True), SIZE)


def colour(name, default):
    if name == "default":
        return default
    return NAMED.get(name) or (f"#{name}" if all(c in "0123456789abcdef" for c in name) else name.replace("bright", ""))


def save(screen, path):
    fonts = {(b, i): font(f"DejaVu Sans Mono{':bold' * b}{':oblique' * i}") for b in (0, 1) for i in (0, 1)}
    wide = font("sans:lang=zh")
    ground = colour(screen.buffer[screen.lines - 1][0].bg, "#000000")
    image = Image.new("RGB", (screen.columns * CELL + 2 * MARGIN, screen.lines * ROW + 2 * MARGIN), ground)
    pen, letters = ImageDraw.Draw(image), []
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell, x, y = screen.buffer[row][column], MARGIN + column * CELL, MARGIN + row * ROW
            front, back = (colour(cell.fg, "#dddddd"), colour(cell.bg, "#000000"))[:: -1 if cell.reverse else 1]
            pen.rectangle([x, y, x + CELL - 1, y + ROW - 1], back)
            letters.append((x, y, cell, front))
    for x, y, cell, front in letters:
        pen.text((x, y + 19), cell.data, front, wide if cell.data >= "\u2e80" else fonts[cell.bold, cell.italics], "ls")
        if cell.underscore:
            pen.line([x, y + ROW - 3, x + CELL, y + ROW - 3], front)
    image.quantize(256, dither=Image.Dither.NONE).save(path, optimize=True)
