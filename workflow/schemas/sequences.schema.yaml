$schema: https://json-schema.org/draft/2020-12/schema
description: A row of a clean sequences sheet. Paths are relative to the sheet.
type: object
required: [name, frames, points]
properties:
  name: {type: string, description: Names the folder of its results.}
  frames: {type: string, description: "A folder of images, a video, a multi-page TIFF or a NIfTI volume."}
  points: {type: string, description: "A table of frame, x and y."}
  truth: {type: string, description: "Masks, in any of the forms that frames take. They only score the result."}
