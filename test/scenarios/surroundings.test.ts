import "./surroundings/ci.ts";
import "./surroundings/comments.ts";
import "./surroundings/issues.ts";
import "./surroundings/repositories.ts";
