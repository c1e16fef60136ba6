// Editors and commit hooks wait for `ahc validate`, so it is also bundled alone, to start from V8's code cache.

import { register } from "./commands/validate.js";
import { runProgram } from "./run.js";

runProgram([{ register }]);
