"""Check the round's balance: simulated players of different skill each play several rounds in a row.

    python -m tools.balance [--players 4] [--rounds 4] [--mode seated]

A player's first round starts at the usual difficulty, and each later one where the last ended. The round is in
balance if a beginner sees most of it, an ordinary player usually wins with few hearts to spare,
and points rise with skill. Simulated skill is our own guess at people's, so this finds mistakes and measures nobody.
"""

import argparse

import numpy as np
from rich.console import Console
from rich.table import Table

from cuedid_game.app.live_round import LiveRound, play_frame
from cuedid_game.game.arcade.round import Round
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.game.records import Header, Purpose
from cuedid_game.skeleton import SourceKind
from cuedid_game.sources.simulated.player import SimulatedPlayer

SKILLS = (0.0, 0.2, 0.5, 0.7, 0.9)
MODES = {
    "standing": PlayMode(),
    "seated": PlayMode(posture=Posture.SEATED),
    "one-arm": PlayMode(posture=Posture.UPPER_BODY, arms=Arms.LEFT),
    "slow": PlayMode(slow=True),
}
MEASURES = {
    "Won, %": lambda game: 100 * game.is_won,
    "Seconds": lambda game: game.clock_s,
    "Thrown": lambda game: game.score.n_thrown,
    "Hit, %": lambda game: 100 * game.score.n_hits / game.score.n_thrown,
    "Shield": lambda game: game.shield,
    "Stars": lambda game: game.stars,
    "Points": lambda game: game.score.points,
    "Difficulty": lambda game: game.difficulty,
}


def career(seed, skill, mode, n_rounds):
    header, difficulty = Header(purpose=Purpose.PLAY, source=SourceKind.SIMULATED, mode=mode), None
    for day in range(n_rounds):
        live = LiveRound(Round(header, 100 * seed + day, difficulty))
        player = SimulatedPlayer(seed, day, skill=skill)
        while not live.game.over:
            play_frame(live, player)
        difficulty = live.game.difficulty
        yield live.game


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--players", type=int, default=4, help="of each skill")
    parser.add_argument("--rounds", type=int, default=4, help="that each plays")
    parser.add_argument("--mode", choices=MODES, default="standing")
    options = parser.parse_args()
    table = Table("Skill", "Round", *MEASURES, title=f"Means of {options.players} simulated players, {options.mode}")
    for skill in SKILLS:
        careers = [list(career(seed, skill, MODES[options.mode], options.rounds)) for seed in range(options.players)]
        for name, rounds in (("first", slice(1)), ("later", slice(1, None)))[: options.rounds]:
            games = [game for games in careers for game in games[rounds]]
            means = [np.mean([measure(game) for game in games]) for measure in MEASURES.values()]
            table.add_row(str(skill), name, *(f"{mean:,.{int(mean < 10)}f}" for mean in means))
    Console(width=110).print(table)


if __name__ == "__main__":
    main()
