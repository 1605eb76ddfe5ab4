# SPDX-License-Identifier: GPL-2.0-only OR MIT
%YAML 1.2
---
$id: http://devicetree.org/schemas/npu-pmu,coresight.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Accelerator performance counters in the CoreSight PMU register layout

maintainers:
  - npu-pmu developers <developers@npu-pmu.invalid>

description:
  A block of counters that observes an NPU or a GPU, and whose registers follow
  the single-page layout of the Arm CoreSight PMU architecture. The number and
  width of the counters are read from PMCFGR. The events are defined by the
  implementation and cannot be discovered, so each is a child node.

properties:
  compatible:
    const: npu-pmu,coresight

  reg:
    items:
      - description: The register page, of at least 4 KiB

  interrupts:
    items:
      - description: Counter overflow, level-triggered

  clocks:
    minItems: 1
    maxItems: 8
    description:
      All that the registers need in order to work. The first is the one that
      the counters run on.

  clock-frequency:
    minimum: 1
    description:
      The highest rate in Hz of the clock that the counters run on, which bounds
      how soon one can wrap. Defaults to the rate of the first clock.

  power-domains:
    maxItems: 1

  npu-pmu,accelerator:
    $ref: /schemas/types.yaml#/definitions/phandle
    description: The NPU or GPU whose work is counted.

  npu-pmu,pmiidr:
    $ref: /schemas/types.yaml#/definitions/uint32
    description:
      The value of PMIIDR in the implementation that the events are listed for.

  '#address-cells':
    const: 1

  '#size-cells':
    const: 0

patternProperties:
  '^event@[0-9a-f]+$':
    type: object
    additionalProperties: false
    description:
      An event that any of the programmable counters can count. There can be up
      to 255, and there must be one if the block has no cycle counter.

    properties:
      reg:
        items:
          - description: The value of PMEVTYPER that selects the event

      label:
        pattern: '^(?!(active_cycles|busy_ns|jobs|queue_ns)$)[a-z][a-z0-9_]{0,62}$'
        description:
          The event's name, unlike its siblings' and the four that every device
          has. The one that counts the cycles spent on jobs is named "cycles".

      npu-pmu,unit:
        $ref: /schemas/types.yaml#/definitions/string
        pattern: '^.{1,15}$'
        description: What is counted, such as "cycles" or "bytes".

      npu-pmu,description:
        $ref: /schemas/types.yaml#/definitions/string
        pattern: '^.{0,255}$'
        description: One line that explains the event.

      npu-pmu,max-per-cycle:
        $ref: /schemas/types.yaml#/definitions/uint32
        minimum: 1
        maximum: 65535
        default: 1
        description:
          The most that one engine of the accelerator adds to the counter in a
          clock cycle.

      npu-pmu,scale:
        $ref: /schemas/types.yaml#/definitions/uint32
        minimum: 1
        maximum: 65535
        default: 1
        description:
          The units in each step of the counter, such as the bytes in a bus beat.

    required:
      - reg
      - label
      - npu-pmu,unit
      - npu-pmu,description

required:
  - compatible
  - reg
  - npu-pmu,accelerator
  - npu-pmu,pmiidr

anyOf:
  - required:
      - clocks
  - required:
      - clock-frequency

additionalProperties: false

examples:
  - |
    #include <dt-bindings/interrupt-controller/arm-gic.h>

    pmu@50010000 {
        compatible = "npu-pmu,coresight";
        reg = <0x50010000 0x1000>;
        interrupts = <GIC_SPI 42 IRQ_TYPE_LEVEL_HIGH>;
        clocks = <&npu_core_clk>, <&npu_apb_clk>;
        power-domains = <&npu_power>;
        npu-pmu,accelerator = <&npu>;
        npu-pmu,pmiidr = <0x0010043b>;
        #address-cells = <1>;
        #size-cells = <0>;

        event@11 {
            reg = <0x11>;
            label = "cycles";
            npu-pmu,unit = "cycles";
            npu-pmu,description = "Cycles spent on jobs";
        };

        event@2a {
            reg = <0x2a>;
            label = "bus_read_bytes";
            npu-pmu,unit = "bytes";
            npu-pmu,description = "Bytes read through the two 128-bit ports";
            npu-pmu,max-per-cycle = <2>;
            npu-pmu,scale = <16>;
        };
    };

  - |
    /* Always clocked, with no interrupt, and used only for its cycle counter. */
    pmu@50020000 {
        compatible = "npu-pmu,coresight";
        reg = <0x50020000 0x1000>;
        clock-frequency = <800000000>;
        npu-pmu,accelerator = <&gpu>;
        npu-pmu,pmiidr = <0x0010043b>;
    };
