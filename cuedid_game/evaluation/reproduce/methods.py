"""The recognisers that the experiments compare, under the names that the report gives them."""

from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.paper.model import PaperModel
from cuedid_game.recognition.paper.settings import Metric, ResponseTypes, Timing
from cuedid_game.recognition.recognizer import Recognizer

GESTURE_POSES = 60
STRATEGY_NAMES = {Strategy.INFORMATION_GAIN: "Information gain", Strategy.RANDOM: "Random"}

# Section 6.1 keeps bone lengths.
SPLINE_L2 = "Paper: spline, L2"
SPLINE_LDA = "Paper: spline, PCA-LDA"
PYRAMID_L2 = "Paper: DTW + pyramid, L2"
PYRAMID_LDA = "Paper: DTW + pyramid, PCA-LDA"
OURS = "Ours"
# Section 6.2 removes them.
PYRAMID_MOTION = "Paper: DTW + pyramid, PCA-LDA, motion only"
BY_CUE = "Paper: types by cue"
BY_LIMB = "Paper: types by limb"
BY_CUE_L2 = "Paper: types by cue, L2"
BY_LIMB_L2 = "Paper: types by limb, L2"
FLAT_SPHERE = "Paper: sphere of dimension 1"
OURS_MOTION = "Ours, motion only"
# Table VI.
TURNED = "Paper: spline, PCA-LDA, heading removed"

METHODS = {
    SPLINE_L2: Recognizer(PaperModel(Metric.L2, Timing.SPLINE, GESTURE_POSES), "both"),
    SPLINE_LDA: Recognizer(PaperModel(Metric.PCA_LDA, Timing.SPLINE, GESTURE_POSES), "both"),
    PYRAMID_L2: Recognizer(PaperModel(Metric.L2, Timing.DTW_PYRAMID, GESTURE_POSES), "both"),
    PYRAMID_LDA: Recognizer(PaperModel(Metric.PCA_LDA, Timing.DTW_PYRAMID, GESTURE_POSES), "both"),
    OURS: Recognizer(evidence="both"),
    PYRAMID_MOTION: Recognizer(PaperModel(Metric.PCA_LDA, Timing.DTW_PYRAMID, GESTURE_POSES)),
    BY_CUE: Recognizer("paper"),
    BY_LIMB: Recognizer(PaperModel(response_types=ResponseTypes.LIMB)),
    BY_CUE_L2: Recognizer(PaperModel(Metric.L2)),
    BY_LIMB_L2: Recognizer(PaperModel(Metric.L2, response_types=ResponseTypes.LIMB)),
    FLAT_SPHERE: Recognizer(PaperModel(sphere_dimension=1)),
    OURS_MOTION: Recognizer(),
    TURNED: Recognizer(PaperModel(n_poses=GESTURE_POSES, faces_forward=True), "both"),
}
