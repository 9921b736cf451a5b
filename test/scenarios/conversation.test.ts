import "./conversation/answers.ts";
import "./conversation/commands.ts";
import "./conversation/gate.ts";
import "./conversation/learning.ts";
import "./conversation/memory.ts";
import "./conversation/requests.ts";
import "./conversation/versions.ts";
