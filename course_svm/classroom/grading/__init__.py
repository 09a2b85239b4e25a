"""From hand-ins to scores: `batch` leads, `sandbox` runs student code, `marking` judges it."""
