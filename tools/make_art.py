"""Paint the nebula, the asteroids and the logo into assets/art.

python -m tools.make_art
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from cuedid_game.paths import ASSETS
from cuedid_game.ui.asteroids import N_ROCKS, N_TURNS
from cuedid_game.ui.theme import CYAN, EMBER, GOLD, WHITE, mix

SKY_SIZE = (1920, 1080)
ROCK_PX = 112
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


class Rock:
    """A cratered ball with glowing cracks. It is nearly round, since the game treats it as a disc."""

    def __init__(self, rng):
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
        rotation = Rotation.from_rotvec(self.axis / np.linalg.norm(self.axis) * 2 * np.pi * turn).as_matrix()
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
        colour = tint(0.2 + lit, (205, 176, 158)) + tint((1 - ball[..., 2]) ** 2, (210, 96, 24))
        colour *= 1 - 0.6 * np.exp(-crack * 12)[..., None]
        colour += tint(np.exp(-crack * 20), (250, 84, 6)) + tint(np.exp(-((crack * 40) ** 2)), (90, 130, 70))
        pixels = np.dstack([colour.clip(0, 255), 255 * (radius < outline)]).astype(np.uint8)
        return Image.fromarray(pixels).resize((side_px, side_px), Image.Resampling.LANCZOS)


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
    image.alpha_composite(rock.picture(0, 220), tuple((dot - 110).astype(int)))
    return image.crop(image.getbbox()).reduce(2)


def main():
    folder = ASSETS / "art"
    rocks = [Rock(np.random.default_rng(seed)) for seed in range(N_ROCKS)]
    nebula(np.random.default_rng(4)).save(folder / "nebula.jpg", quality=92, subsampling=0)
    sheet(rocks).save(folder / "asteroids.webp", quality=55, alpha_quality=50)
    logo(rocks[0]).save(folder / "logo.webp", quality=92)


if __name__ == "__main__":
    main()
