"""Paint the nebula, the asteroids, the badges and the logo into assets/art.

python -m tools.make_art
"""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.transform import Rotation

from cuedid_game.paths import ASSETS
from cuedid_game.ui.asteroids import N_ROCKS, N_TURNS
from cuedid_game.ui.canvas import BADGES
from cuedid_game.ui.theme import AMBER, CYAN, EMBER, GOLD, NAVY, NIGHT, RED, ROSE, SLATE, WHITE, mix

SKY_SIZE = (1920, 1080)
ROCK_PX = 112
BADGE_PX = 192
LIGHT = np.array([-0.5, -0.62, 0.6])


def clouds(rng, shape, roughness):
    """Fractal noise of unit variance; the lower ``roughness`` is, the finer its grain."""
    frequency = np.sqrt(sum(axis**2 for axis in np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij")))
    spectrum = np.fft.fftn(rng.normal(size=shape)) / (frequency + 2 / max(shape)) ** roughness
    noise = np.fft.ifftn(spectrum).real
    return (noise - noise.mean()) / noise.std()


def tint(amount, colour):
    return amount[..., None] * np.array(colour, float)


def nebula(rng):
    """Gas towards the corners and a planet's rim below. The middle, where the game is played, stays dark."""
    width, height = SKY_SIZE
    rows, columns = np.mgrid[:height, :width]
    x, y = (columns - width / 2) / height, rows / height - 0.5
    swirl = [axis + 45 * clouds(rng, x.shape, 2.7) for axis in (rows, columns)]

    def gas(centre_x, centre_y, spread):
        wisps = map_coordinates(clouds(rng, x.shape, 1.75), swirl, order=1, mode="reflect")
        return np.exp(0.5 * wisps - ((x - centre_x) ** 2 + (y - centre_y) ** 2) / spread**2)

    light = np.array([5.0, 7, 20]) + tint(gas(0, 0, 1.2), (4, 5, 17))
    light += tint(gas(-0.8, -0.2, 0.5), (44, 16, 84)) + tint(gas(-0.9, 0.12, 0.3), (70, 14, 48))
    light += tint(gas(0.85, 0.1, 0.45), (4, 38, 70)) + tint(gas(0.6, -0.5, 0.35), (24, 16, 64))
    stars = (rng.random(x.shape) < 0.0011) * rng.random(x.shape) ** 4
    light += tint(gaussian_filter(stars, 0.7), (560, 600, 720))

    altitude = np.hypot(x, y - 3.36) - 3.0
    ground = np.clip(0.5 - altitude * height, 0, 1)[..., None]
    land = np.array([4.0, 8, 20]) + tint(np.exp(0.3 * clouds(rng, x.shape, 1.5) - np.abs(altitude) * 22), (6, 26, 52))
    air = tint(np.exp(-np.abs(altitude) * 170), (26, 80, 120)) + tint(np.exp(-np.abs(altitude) * 18), (4, 18, 44))
    light = light * (1 - ground) + land * ground + air
    return Image.fromarray((255 * (1 - np.exp(-light / 235)) + rng.random(light.shape)).astype(np.uint8))


def directions(rng, count):
    vectors = rng.normal(size=(count, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def tumbled(axis, turn):
    return Rotation.from_rotvec(axis / np.linalg.norm(axis) * 2 * np.pi * turn).as_matrix()


class Rock:
    """A cratered ball with glowing cracks. It is nearly round, since the game treats it as a disc."""

    def __init__(self, rng, stone=(205, 176, 158), rim=(210, 96, 24), lava=(250, 84, 6)):
        self.stone, self.rim, self.lava = stone, rim, lava
        self.grain, self.lumps = clouds(rng, (64,) * 3, 1.9), clouds(rng, (32,) * 3, 4.5)
        self.craters = list(zip(directions(rng, 22), rng.uniform(0.14, 0.4, 22), strict=True))
        self.plates = KDTree(directions(rng, 11))
        self.axis = directions(rng, 1)[0] * (1, 1, 0.5)

    @staticmethod
    def _sample(noise, points):
        return map_coordinates(noise, np.moveaxis((points * 0.45 + 0.5) * len(noise), -1, 0), order=1)

    def _relief(self, points):
        height = 0.035 * self._sample(self.lumps, points) + 0.014 * self._sample(self.grain, points)
        for centre, radius in self.craters:
            distance = np.linalg.norm(points - centre, axis=-1) / radius
            height += radius * (0.07 * np.exp(-((distance - 1) ** 2) * 22) - 0.2 * np.clip(1 - distance**2, 0, 1))
        return height

    def picture(self, turn, side_px=ROCK_PX):
        """The rock after ``turn`` of a whole revolution, lit from the upper left."""
        size = 2 * side_px
        y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
        rotation = tumbled(self.axis, turn)
        radius = np.hypot(x, y)
        rim = np.dstack([x, y, 0 * x]) / radius[..., None] @ rotation
        outline = np.clip(0.93 + 0.9 * self._relief(rim), 0.8, 1)
        outline = 0.93 + (outline - 0.93) * np.minimum(radius, 1) ** 3
        ball = np.dstack([x / outline, y / outline, np.sqrt(np.clip(1 - (radius / outline) ** 2, 0, 1))])
        points = ball @ rotation

        slope_y, slope_x = np.gradient(self._relief(points), 2 / size)
        normal = ball - np.dstack([slope_x, slope_y, 0 * x]) * ball[..., 2:] * 1.3
        lit = np.clip(normal @ LIGHT / np.linalg.norm(normal, axis=-1), 0, 1)
        near = self.plates.query(points + 0.035 * self._sample(self.grain, points)[..., None], k=2)[0]
        crack = near[..., 1] - near[..., 0]
        colour = tint(0.2 + lit, self.stone) + tint((1 - ball[..., 2]) ** 2, self.rim)
        colour *= 1 - 0.6 * np.exp(-crack * 12)[..., None]
        colour += tint(np.exp(-crack * 20), self.lava) + tint(np.exp(-((crack * 40) ** 2)), (90, 130, 70))
        pixels = np.dstack([colour.clip(0, 255), 255 * (radius < outline)]).astype(np.uint8)
        return Image.fromarray(pixels).resize((side_px, side_px), Image.Resampling.LANCZOS)


class Crystal:
    """A cut ball of ice, through which its far edges show."""

    def __init__(self, rng):
        steps = np.arange(22) + 0.5
        z, angle = 1 - steps / 11, steps * np.pi * (3 - 5**0.5)
        even = np.column_stack([np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z])
        corners = even + rng.normal(0, 0.09, even.shape)
        self.hull = ConvexHull(corners / np.linalg.norm(corners, axis=1, keepdims=True))

    def picture(self, turn):
        size, rotation = 3 * ROCK_PX, tumbled(np.array([0.5, 1, 0.3]), turn)
        corners = (self.hull.points @ rotation)[:, :2] * size * 0.49 + size / 2
        normals = self.hull.equations[:, :3] @ rotation
        faces = [[tuple(corner) for corner in corners[face]] for face in self.hull.simplices]
        near, far = Image.new("RGBA", (size, size), (*CYAN, 0)), Image.new("RGBA", (size, size))
        for face, normal in zip(faces, normals, strict=True):
            lit = float(np.clip(normal @ LIGHT, 0, 1))
            if normal[2] > 0:
                colour = mix(mix((24, 84, 190), (110, 225, 255), lit), WHITE, lit**6)
                ImageDraw.Draw(near).polygon(face, (*colour, 255))
                ImageDraw.Draw(near).line([*face, face[0]], (215, 248, 255, 255), 4)
            else:
                ImageDraw.Draw(far).line([*face, face[0]], (*WHITE, 45), 3)
        return Image.alpha_composite(near, far).resize((ROCK_PX,) * 2, Image.Resampling.LANCZOS)


class Mine:
    """A black ball with red spikes and a red eye."""

    def __init__(self):
        golden = (1 + 5**0.5) / 2
        tips = np.array([np.roll([0, a, b * golden], n) for a in (-1, 1) for b in (-1, 1) for n in range(3)])
        self.tips = tips / np.linalg.norm(tips[0])

    def picture(self, turn):
        size = 3 * ROCK_PX
        y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j] / 0.6
        depth = np.sqrt(np.clip(1 - x * x - y * y, 0, 1))
        lit, radius = np.clip(np.dstack([x, y, depth]) @ LIGHT, 0, 1), np.hypot(x, y)
        colour = tint(0.3 + lit, (44, 34, 52)) + tint(lit**24, (150, 150, 170)) + tint((1 - depth) ** 2, RED)
        colour += tint(np.exp(-((radius / 0.42) ** 4)), RED) + tint(np.exp(-((radius / 0.2) ** 2)), (0, 190, 150))
        ball = Image.fromarray(np.dstack([colour.clip(0, 255), 255 * (radius < 1)]).astype(np.uint8))
        behind, before = Image.new("RGBA", ball.size, (*RED, 0)), Image.new("RGBA", ball.size, (*RED, 0))
        for tip in self.tips @ tumbled(np.array([0.25, 0.2, 1]), turn):
            across = np.array([-tip[1], tip[0]]) / np.hypot(*tip[:2]) * 0.14
            for side, shade in ((1, (255, 120, 110)), (-1, (200, 24, 50))):
                corners = np.array([tip[:2] * 0.56, tip[:2] * 0.54 + side * across, tip[:2]]) * size / 2 + size / 2
                ImageDraw.Draw(before if 0 < tip[2] < 0.7 else behind).polygon(corners.ravel().tolist(), (*shade, 255))
        whole = Image.alpha_composite(Image.alpha_composite(behind, ball), before)
        return whole.resize((ROCK_PX,) * 2, Image.Resampling.LANCZOS)


def badges(rock):
    """A row of `BADGES`: shapes that are shaded from top to bottom, with an edge, and the icon of the window."""
    size = 3 * BADGE_PX

    def shape(x, y):
        mask = Image.new("L", (size, size))
        ImageDraw.Draw(mask).polygon(((np.column_stack([x, y]) + 1) * size / 2).ravel().tolist(), 255)
        return mask

    t = np.linspace(0, 2 * np.pi, 200)
    heart = shape(
        0.92 * np.sin(t) ** 3, -(13 * np.cos(t) - 5 * np.cos(2 * t) - 2 * np.cos(3 * t) - np.cos(4 * t) + 2.5) / 16.5
    )
    angles, radii = np.arange(10) * np.pi / 5, np.tile([1.04, 0.5], 5)
    star = shape(radii * np.sin(angles), 0.08 - radii * np.cos(angles))
    hand = Image.new("L", (size, size))
    pen, unit = ImageDraw.Draw(hand), size / 100
    pen.rounded_rectangle([unit * at for at in (29, 46, 77, 92)], 20 * unit, 255)
    for finger in ((36, 60, 31, 20), (47, 55, 47, 13), (59, 55, 63, 17), (70, 62, 78, 30), (38, 78, 15, 53)):
        pen.line([unit * at for at in finger], 255, round(12 * unit))
        pen.circle([unit * at for at in finger[2:]], 6 * unit, 255)
    looks = {
        "heart": (heart, (255, 170, 190), (226, 36, 96), (255, 220, 230)),
        "no-heart": (heart, NAVY, NIGHT, SLATE),
        "star": (star, (255, 244, 180), AMBER, (255, 250, 220)),
        "no-star": (star, NAVY, NIGHT, SLATE),
        "hand": (hand, WHITE, mix(WHITE, ROSE, 0.15), NIGHT),
    }
    row = Image.new("RGBA", (BADGE_PX * len(BADGES), BADGE_PX))
    row.paste(rock.picture(0, BADGE_PX), (BADGES.index("rock") * BADGE_PX, 0))
    for name, (mask, top, bottom, edge) in looks.items():
        soft = mask.filter(ImageFilter.GaussianBlur(size / 60))
        outer, inner = (soft.point(lambda value, least=least: 255 * (value > least)) for least in (70, 235))
        shading = Image.linear_gradient("L").resize(mask.size)
        badge = Image.composite(Image.new("RGB", mask.size, bottom), Image.new("RGB", mask.size, top), shading)
        badge.paste(edge, ImageChops.invert(inner))
        badge.putalpha(outer)
        row.paste(badge.reduce(3), (BADGES.index(name) * BADGE_PX, 0))
    return row


def sheet(rocks):
    """A row for each rock, and a column for each step of its tumble."""
    image = Image.new("RGBA", (N_TURNS * ROCK_PX, len(rocks) * ROCK_PX))
    for row, rock in enumerate(rocks):
        for column in range(N_TURNS):
            image.paste(rock.picture(column / N_TURNS), (column * ROCK_PX, row * ROCK_PX))
    return image


def logo(rock):
    """The name, slanted, under the arc of an asteroid."""
    size = (2440, 1000)
    font = ImageFont.truetype(ASSETS / "fonts" / "Exo2-Bold.ttf", 600)
    letters = Image.new("RGBA", size)
    pen = ImageDraw.Draw(letters)
    pen.text((190, 830), "Cued", WHITE, font, anchor="ls")
    pen.text((200 + font.getlength("Cued"), 830), "Id", CYAN, font, anchor="ls")
    letters = letters.transform(size, Image.Transform.AFFINE, (1, 0.18, -150, 0, 1, 0), Image.Resampling.BICUBIC)

    dot = np.array([2170, 290])
    tail = Image.new("RGBA", size, (*EMBER, 0))
    for inwards in np.linspace(0, 1, 24):
        colour = (*mix(EMBER, GOLD, inwards), int(70 + 185 * inwards))
        for along in np.linspace(1 - 0.5 * inwards, 0, 500):
            x, y = dot - along * np.array([1900, 640 * (0.92 - along)])
            ImageDraw.Draw(tail).circle((x, y), 100 * (1 - 0.75 * inwards) * (1 - along) ** 2 + 1, colour)

    image = Image.new("RGBA", size, (40, 130, 255, 0))
    image.putalpha(letters.getchannel("A").filter(ImageFilter.GaussianBlur(42)).point(lambda alpha: alpha * 0.8))
    for layer in (tail.filter(ImageFilter.GaussianBlur(7)), letters):
        image.alpha_composite(layer)
    image.alpha_composite(rock.picture(0, 220), (dot - 110).tolist())
    return image.crop(image.getbbox()).reduce(2)


def main():
    folder = ASSETS / "art"
    rocks = [Rock(np.random.default_rng(seed)) for seed in range(N_ROCKS)]
    nebula(np.random.default_rng(4)).save(folder / "nebula.jpg", quality=92, subsampling=0)
    twin = Rock(np.random.default_rng(N_ROCKS), (150, 110, 235), (150, 90, 255), (200, 110, 255))
    badges(rocks[0]).save(folder / "badges.webp", quality=92)
    sheet([*rocks, twin, Crystal(np.random.default_rng(1)), Mine()]).save(
        folder / "asteroids.webp", quality=55, alpha_quality=50
    )
    logo(rocks[0]).save(folder / "logo.webp", quality=92)


if __name__ == "__main__":
    main()
