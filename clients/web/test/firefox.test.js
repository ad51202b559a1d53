import { describe } from "node:test";
import { visitor } from "./harness.js";
import { testJobs } from "./jobs.js";

describe("in Firefox", () => testJobs(visitor("firefox")));
