# SPDX-License-Identifier: MIT
# It includes the released headers, and links to today's shared library.
$(call client,so,tests/abi/old_client,tests/abi/old_client.c)
