// Prints the quads that the npm package deepslate makes of some models, as rows of x, y, z, u and v.
// Its arguments are a folder in which that package is installed, and then the models.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, ...files] = process.argv.slice(2);
const { BlockModel } = await import(pathToFileURL(`${folder}/node_modules/deepslate/lib/index.js`));
const wholeTexture = { getTextureUV: () => [0, 0, 1, 1] };
const quadsOf = (file) => BlockModel.fromJson(JSON.parse(readFileSync(file, "utf8"))).getMesh(wholeTexture, {}).quads;
const rowsOf = (quad) => quad.vertices().map(({ pos, texture }) => [pos.x, pos.y, pos.z, ...texture]).reverse();
console.log(JSON.stringify(files.map((file) => quadsOf(file).map(rowsOf))));
