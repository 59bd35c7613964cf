/** The build imports this into each file with messages that the first load leaves out. */
import { messages } from "./dashboard/en.po?rest";
import { addEnglish, fetchRest } from "./language";

addEnglish(messages);
fetchRest();
