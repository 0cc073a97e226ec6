export { AssessmentPage } from "./AssessmentPage";
export { LeakagePage } from "./LeakagePage";
