# SPDX-License-Identifier: GPL-2.0-only OR MIT
%YAML 1.2
---
$id: http://devicetree.org/schemas/npu-pmu,ethos-u.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Performance counters of an Arm Ethos-U NPU

maintainers:
  - npu-pmu developers <developers@npu-pmu.invalid>

description:
  The counters of an Ethos-U55, U65 or U85 lie in the NPU's own register window,
  and share its clocks and power. The NPU's binding allows no children, so this
  node points to it instead. Having no address, it belongs under the root node
  and not on a bus.

properties:
  compatible:
    const: npu-pmu,ethos-u

  npu-pmu,accelerator:
    $ref: /schemas/types.yaml#/definitions/phandle
    description:
      The NPU, which is compatible with "arm,ethos-u55", "arm,ethos-u65" or
      "arm,ethos-u85". An "arm,ethosu" node will not do, as the registers of that
      NPU belong to firmware.

required:
  - compatible
  - npu-pmu,accelerator

additionalProperties: false

examples:
  - |
    npu-pmu {
        compatible = "npu-pmu,ethos-u";
        npu-pmu,accelerator = <&npu>;
    };
