"""The pieces that a section's drawing and a stereonet share. Their text takes the page's colour, and is escaped."""

from html import escape


def element(title: str, width: float, height: float, parts: list[str]) -> str:
    name = escape(title)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height:.0f}" role="img" '
        f'aria-label="{name}" font-family="system-ui, sans-serif" font-size="13" fill="currentColor">'
        f"<title>{name}</title>{''.join(parts)}</svg>"
    )


def stroke(path: str, style: str) -> str:
    return f'<path d="{path}" fill="none" stroke-linejoin="round" {style}/>'


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'
