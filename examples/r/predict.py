"""python predict.py MODEL_DIRECTORY [INPUT.npy]: the twin of predict.R."""

import math
import sys

import numpy as np

from paddle.fluid import core

config = core.AnalysisConfig(sys.argv[1])
config.disable_gpu()
config.set_cpu_math_library_num_threads(1)
predictor = core.create_paddle_predictor(config)
handle = predictor.get_input_tensor(predictor.get_input_names()[0])

if len(sys.argv) < 3:
    shape = [2, *handle.shape()[1:]]
    batch = np.sin(np.arange(1, math.prod(shape) + 1)).reshape(shape, order="F")
else:
    batch = np.load(sys.argv[2])

handle.copy_from_cpu(batch)
predictor.zero_copy_run()
for scores in predictor.get_output_tensor(predictor.get_output_names()[0]).copy_to_cpu():
    print(f"class {scores.argmax()}, score {scores.max():.4f}")
