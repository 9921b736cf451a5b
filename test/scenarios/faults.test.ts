import "./faults/bad-input.ts";
import "./faults/models.ts";
import "./faults/recovery.ts";
