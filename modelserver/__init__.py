"""Text, measures and models. Imports neither Django nor `annotator`."""

import os

# On a GPU, transformers would download native kernels and run them, and fail where the hub cannot be reached.
os.environ["USE_HUB_KERNELS"] = "NO"
# cuBLAS gives repeatable results only with this, which it reads at its first use.
os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
