import { createContext } from "react";
import type { Schema } from "../api/types";
import type { ChangedFile } from "./useChanges";

export type Comment = Schema<"Comment">;

/** What the files of the Changes view share. Without it, a file is only to be read. */
export interface Review {
  turn?: string;
  split: boolean;
  comments: Comment[];
  onComments: () => void;
  isViewed: (file: ChangedFile) => boolean;
  setViewed: (file: ChangedFile, viewed: boolean) => void;
  /** The files that the person has opened or closed, by version. A card out of sight is not mounted. */
  opened: Map<string, boolean>;
}

export const ReviewContext = createContext<Review | undefined>(undefined);
