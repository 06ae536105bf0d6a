"""Build a pose model for the webcam's tests where Google's file cannot be downloaded.

    python -m tools.build_pose_model pose.task

The wheel of mediapipe 0.10.21 holds the two networks without the metadata that later releases need. This adds the
metadata and bundles them. The result may differ from the official model. Set CUEDID_POSE_MODEL to it.
"""

import argparse
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import flatbuffers
from mediapipe.tasks.metadata import metadata_schema_py_generated as metadata
from mediapipe.tasks.metadata import schema_py_generated as tflite

# Name in the bundle: (path in the wheel, mean and spread of the input's pixels, number of outputs)
NETWORKS = {
    "pose_detector.tflite": ("pose_detection/pose_detection.tflite", 127.5, 127.5, 2),
    "pose_landmarks_detector.tflite": ("pose_landmark/pose_landmark_full.tflite", 0.0, 255.0, 5),
}


def download_wheel(folder: Path) -> Path:
    wanted = ["--no-deps", "--only-binary=:all:", "--python-version=3.11", "mediapipe==0.10.21"]
    subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder, *wanted], check=True)
    return next(folder.glob("*.whl"))


def filled(table: Any, **fields: Any) -> Any:
    vars(table).update(fields)
    return table


def describe(mean: float, spread: float, n_outputs: int) -> metadata.ModelMetadataT:
    """Metadata for a network that takes one RGB picture, scaled as given."""
    colours = filled(metadata.ImagePropertiesT(), colorSpace=metadata.ColorSpaceType.RGB)
    scaling = filled(metadata.NormalizationOptionsT(), mean=[mean], std=[spread])
    picture = filled(
        metadata.TensorMetadataT(),
        content=filled(
            metadata.ContentT(),
            contentPropertiesType=metadata.ContentProperties.ImageProperties,
            contentProperties=colours,
        ),
        processUnits=[
            filled(
                metadata.ProcessUnitT(), optionsType=metadata.ProcessUnitOptions.NormalizationOptions, options=scaling
            )
        ],
    )
    outputs = [metadata.TensorMetadataT() for _ in range(n_outputs)]
    graph = filled(metadata.SubGraphMetadataT(), inputTensorMetadata=[picture], outputTensorMetadata=outputs)
    return filled(metadata.ModelMetadataT(), subgraphMetadata=[graph], minParserVersion="1.0.0")


def with_metadata(network: bytes, description: metadata.ModelMetadataT) -> bytes:
    model = tflite.ModelT.InitFromPackedBuf(network)
    model.metadata = [
        *(model.metadata or []),
        filled(tflite.MetadataT(), name="TFLITE_METADATA", buffer=len(model.buffers)),
    ]
    model.buffers.append(filled(tflite.BufferT(), data=list(pack(description, b"M001"))))
    return pack(model, b"TFL3")


def pack(table: tflite.ModelT | metadata.ModelMetadataT, identifier: bytes) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), identifier)
    return bytes(builder.Output())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(download_wheel(Path(folder))) as wheel:
        networks = {
            name: with_metadata(wheel.read(f"mediapipe/modules/{path}"), describe(*tensors))
            for name, (path, *tensors) in NETWORKS.items()
        }
    with zipfile.ZipFile(output, "w") as bundle:
        for name, network in networks.items():
            bundle.writestr(name, network)


if __name__ == "__main__":
    main()
