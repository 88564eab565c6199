$schema: https://json-schema.org/draft/2020-12/schema
description: A row of a clean tile-label sheet, in pixels from the top left corner. milcam.study.regions reads these.
type: object
required: [image, x, y, width, height, label]
properties:
  image: {type: string, description: "Relative to this sheet, and also listed in the samples sheet."}
  x: &pixels {type: string, pattern: '^\d+$'}
  y: *pixels
  width: *pixels
  height: *pixels
  label: {enum: [root, soil, skip, ""]}
