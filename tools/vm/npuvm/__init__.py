# SPDX-License-Identifier: MIT
"""The test bench: fetches kernels, builds the modules for them and runs commands in a guest."""
