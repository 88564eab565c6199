$schema: https://json-schema.org/draft/2020-12/schema
description: A row of a clean samples sheet. milcam.study.samples reads these, and the spellings that people also use.
type: object
required: [image, label]
properties:
  image: {type: string, description: Relative to the sheet.}
  label: {enum: [root, soil, skip, ""]}
  split: {enum: [train, val, test, ""]}
  mask: {type: string, description: "White root on black, at the image's size."}
  exclude: {type: string, description: "White where tape or margins hide the soil, at the image's size."}
  tube: {type: string}
  window: {type: string}
  date: {type: string, pattern: '^(\d{4}-\d\d-\d\d)?$'}
  mm_per_px: {type: string, pattern: '^[\d.]*$'}
